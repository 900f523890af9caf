import { entryPoint } from "./mount.js";
import { Review } from "./review.js";

export default entryPoint((setup) => new Review(setup));
