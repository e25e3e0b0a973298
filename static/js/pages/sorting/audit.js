// An audit of a search that sorts.

import { runAudit } from "../../search/auditing.js";
import { SortingBatch } from "../../sorting/batch.js";
import "../../sorting/frame.js";

runAudit(SortingBatch, "Drawn by chance, with no suggestions.");
