export { discover } from "./discover";
export { loadOffers } from "./load";
export type { Catalog, Loaded, Offer } from "./offer";
export { serverOffer } from "./read-offer";
export { findNamesakes, findOffers } from "./references";
export { type Needs, siblingsOf } from "./siblings";
