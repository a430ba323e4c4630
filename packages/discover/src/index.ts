export { type Discovered, listOffers } from "./list";
