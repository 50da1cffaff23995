import type { Measure } from "../report";
import { firstLoad } from "./first-load";
import { longChat } from "./long-chat";
import { search } from "./search";
import { streaming } from "./streaming";
import { typing } from "./typing";

/** What is measured in a real browser. */
export const pageMeasures: Measure[] = [firstLoad, search, longChat, streaming, typing];
