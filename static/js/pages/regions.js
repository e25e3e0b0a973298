// Looking closer: a detector's boxes, and tiles.

import "../frame.js";
import "../regions/detector.js";
import "../regions/tiles.js";
