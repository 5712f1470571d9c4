// What a page is given: its address, its tenant's API and the token's role.

import { query, request } from "./api.js";

/** @typedef {{ token: Api.Token, host: Api.Host }} Session */

/**
 * Returns the address of a page. Names go in its query, since they may hold any character.
 * @param {string} tenant
 * @param {string} name
 * @param {Record<string, string | undefined>} [params]
 */
export const address = (tenant, name, params = {}) => `#/${encodeURIComponent(tenant)}/${name}${query(params)}`;

export class Page {
  /**
   * Reads the window's address.
   * @param {Session} session
   * @param {AbortSignal} signal Ends when the page is left.
   */
  constructor(session, signal) {
    const [, tenant, name, search] = /^#\/([a-z0-9-]+)\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
    this.session = session;
    this.signal = signal;
    this.tenant = tenant ?? session.token.tenant ?? "default";
    this.name = name || "overview";
    /** @type {Record<string, string | undefined>} */
    this.params = Object.fromEntries(new URLSearchParams(search));
    /** The tenant's path in the API. */
    this.path = `tenants/${this.tenant}`;
  }

  /**
   * Says whether the token has a role. The host decides; this only hides what it would refuse.
   * @param {Api.Role} role
   */
  can(role) {
    const has = this.session.token.role;
    return has === role || has === "operator" || role === "read" || (has === "admin" && role !== "operator");
  }

  /**
   * @param {string} name
   * @param {Record<string, string | undefined>} [params]
   */
  href(name, params) {
    return address(this.tenant, name, params);
  }

  /**
   * Opens another page, unless the user has left this one meanwhile.
   * @param {string} name
   * @param {Record<string, string | undefined>} [params]
   */
  go(name, params) {
    if (!this.signal.aborted) location.hash = this.href(name, params);
  }

  /**
   * Calls an operation of the tenant. Leaving the page does not stop it, since it may be a change.
   * @template {string} Operation
   * @param {Operation} operation
   * @param {object} [body]
   * @returns {Promise<Operation extends keyof Api.Results ? Api.Results[Operation] : unknown>}
   */
  call(operation, body = {}) {
    return request("POST", `${this.path}/${operation}`, body);
  }
}
