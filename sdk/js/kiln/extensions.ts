import * as raw from "./raw_gen";
import { known, orEmpty, withPayload, type Data } from "./values";

/** The native programs that the operator has granted to the tenant. */
export const extensions = {
  async call(name: string, operation: string, payload?: Data, options: { timeout?: number } = {}) {
    const { timeout = 0 } = known(options, "timeout");
    return withPayload({ payload: raw.extension.call(name, operation, orEmpty(payload), timeout) });
  },
};
