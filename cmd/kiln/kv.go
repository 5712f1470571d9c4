package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/primitives/kv"
)

func (c *cli) kvCommand() *cobra.Command {
	return noun("kv", "Read and write keys",
		c.verb("get KEY", "Print a key's value; exit with 1 if there is none", func(in *invocation) error {
			entry, err := in.tenant.KV().Get(in.ctx, in.args[0])
			if err != nil {
				return err
			}
			if !entry.Found {
				return in.fail(entry, "there is no key %q", in.args[0])
			}
			return in.emit(entry, entry.Value)
		}),
		c.verb("get-many KEY...", "Read keys from one snapshot", func(in *invocation) error {
			return list(in, 0, func(string) ([]kv.Entry, string, error) {
				result, err := in.tenant.KV().GetMany(in.ctx, in.args)
				return result.Entries, "", err
			}, "KEY FOUND VERSION VALUE", func(e kv.Entry) []any { return []any{e.Key, e.Found, e.Version, string(e.Value)} })
		}),
		c.verb("exists KEY", "Say whether a key exists; exit with 1 if it does not", func(in *invocation) error {
			result, err := in.tenant.KV().Exists(in.ctx, in.args[0])
			return in.ifFound(result, result.Exists, err, "The key exists.")
		}),
		c.kvSet(), c.kvIncrement(), c.kvScan(),
		c.verb("delete KEY", "Remove a key", func(in *invocation) error {
			result, err := in.tenant.KV().Delete(in.ctx, in.args[0])
			if err != nil {
				return err
			}
			return in.say(result, "%s", either(result.Deleted, "Deleted.", "There was no such key."))
		}),
		c.verb("expire KEY TTL", "Make a key expire after a time, such as 90s", func(in *invocation) error {
			request := kv.ExpireRequest{Key: in.args[0]}
			if err := request.TTL.UnmarshalText([]byte(in.args[1])); err != nil {
				return err
			}
			result, err := in.tenant.KV().Expire(in.ctx, request)
			return in.ifFound(result, result.Found, err, "The key expires in "+request.TTL.String()+".")
		}),
		c.verb("persist KEY", "Keep a key for good", func(in *invocation) error {
			result, err := in.tenant.KV().Persist(in.ctx, in.args[0])
			return in.ifFound(result, result.Found, err, "The key does not expire.")
		}),
	)
}

// ifFound reports an operation on the key in the first argument.
func (in *invocation) ifFound(result any, found bool, err error, text string) error {
	switch {
	case err != nil:
		return err
	case !found:
		return in.fail(result, "there is no key %q", in.args[0])
	}
	return in.say(result, "%s", text)
}

func (c *cli) kvSet() *cobra.Command {
	var request kv.SetRequest
	var file string
	var version int64
	cmd := c.verb("set KEY [VALUE]", "Store a value; exit with 1 if a condition does not hold", func(in *invocation) (err error) {
		if len(in.args) == 1 && file == "" {
			return errors.New(`give a VALUE, or --file; "" is the empty value`)
		}
		request.Key = in.args[0]
		if request.Value, err = in.value(1, file); err != nil {
			return err
		}
		var result kv.SetResult
		if in.cmd.Flags().Changed("if-version") {
			var swap kv.CompareAndSwapResult
			swap, err = in.tenant.KV().CompareAndSwap(in.ctx, kv.CompareAndSwapRequest{Key: request.Key, Version: version, Value: request.Value, TTL: request.TTL})
			result = kv.SetResult{Stored: swap.Swapped, Version: swap.Version}
		} else {
			result, err = in.tenant.KV().Set(in.ctx, request)
		}
		switch {
		case err != nil:
			return err
		case !result.Stored:
			return in.fail(result, "not stored: %s", either(result.Version == 0, "the key does not exist", fmt.Sprint("the key exists, at version ", result.Version)))
		}
		return in.say(result, "Stored as version %d.", result.Version)
	})
	fileFlag(cmd, &file, "VALUE")
	lifetimeFlag(cmd, &request.TTL, "ttl", "how long the key lasts")
	cmd.Flags().BoolVar(&request.IfAbsent, "if-absent", false, "store only if the key does not exist")
	cmd.Flags().BoolVar(&request.IfPresent, "if-present", false, "store only if the key exists")
	cmd.Flags().Int64Var(&version, "if-version", 0, "compare and swap: store only if the key has this version")
	cmd.MarkFlagsMutuallyExclusive("if-absent", "if-present", "if-version")
	return cmd
}

func (c *cli) kvIncrement() *cobra.Command {
	var request kv.IncrementRequest
	cmd := c.verb("increment KEY [AMOUNT]", "Add to a counter and print the sum; put -- before a negative amount", func(in *invocation) (err error) {
		request.Key, request.By = in.args[0], 1
		if len(in.args) > 1 {
			if request.By, err = strconv.ParseInt(in.args[1], 10, 64); err != nil {
				return fmt.Errorf("amount %q is not a whole number of 64 bits", in.args[1])
			}
		}
		result, err := in.tenant.KV().Increment(in.ctx, request)
		if err != nil {
			return err
		}
		return in.say(result, "%d", result.Value)
	})
	lifetimeFlag(cmd, &request.TTL, "ttl", "how long the key lasts if this makes it")
	return cmd
}

func (c *cli) kvScan() *cobra.Command {
	var values bool
	var limit int
	cmd := c.verb("scan [PREFIX]", "List keys", func(in *invocation) error {
		return list(in, limit, func(cursor string) ([]kv.Entry, string, error) {
			page, err := in.tenant.KV().Scan(in.ctx, kv.ScanRequest{Prefix: in.arg(0), Values: values, Limit: 1000, Cursor: cursor})
			return page.Entries, page.Cursor, err
		}, "KEY VERSION EXPIRES"+either(values, " VALUE", ""), func(e kv.Entry) []any { return []any{e.Key, e.Version, e.ExpiresAt, string(e.Value)} })
	})
	cmd.Aliases = []string{"list"}
	cmd.Flags().BoolVar(&values, "values", false, "print values too")
	limitFlag(cmd, &limit)
	return cmd
}
