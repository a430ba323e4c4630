export { type DiscoverOptions, discover } from "./discover";
export type { Layout } from "./layout";
export { loadOffers } from "./load";
export type { Catalog, Loaded, Offer } from "./offer";
export { distinctName, findOffers } from "./references";
