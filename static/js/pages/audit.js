// An audit of a search that finds.

import { runAudit } from "../search/auditing.js";
import { Batch } from "../search/batch.js";

runAudit(Batch, "They were drawn by chance, so most may not match.");
