import type { Input } from "./native";
import * as raw from "./raw_gen";
import { known, promised } from "./values";

export type RatePolicy = Input<raw.ratelimit.Policy> & Pick<raw.ratelimit.Policy, "name" | "limit" | "period">;

const asking = (ask: typeof raw.ratelimit.check) =>
  async (policy: RatePolicy, subject: string, options: { cost?: number; failOpen?: boolean } = {}) =>
    ask({ ...known(options, "cost", "failOpen"), policy: known(policy, "name", "limit", "period", "algorithm", "burst"), subject });

export const ratelimit = {
  ...promised(raw.ratelimit, "reset"),
  /** Consumes the whole cost, or nothing. */
  check: asking(raw.ratelimit.check),
  /** Consumes as much of the cost as the budget has. */
  take: asking(raw.ratelimit.take),
  /** Says what check would, and consumes nothing. */
  peek: asking(raw.ratelimit.peek),
  refund: asking(raw.ratelimit.refund),
};
