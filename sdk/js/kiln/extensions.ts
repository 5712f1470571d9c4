import * as raw from "./raw_gen";
import { orEmpty, withPayload, type Data } from "./values";

/** The native programs that the operator has granted to the tenant. */
export const extensions = {
  async call(name: string, operation: string, payload?: Data, { timeout = 0 } = {}) {
    return withPayload({ payload: raw.extension.call(name, operation, orEmpty(payload), timeout) });
  },
};
