// An audit of a search that sorts.

import { runAudit } from "../../search/auditing.js";
import { SortingBatch } from "../../sorting/batch.js";
import "../../sorting/frame.js";

runAudit(SortingBatch, "They were drawn by chance, and show no suggestion, so as not to sway you.");
