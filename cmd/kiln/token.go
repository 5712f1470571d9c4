package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/client"
	"github.com/kilnhost/kiln/tenants"
)

func (c *cli) tokenCommand() *cobra.Command {
	var operator bool
	var request tenants.TokenRequest
	tokens := func(in *invocation) client.Tokens {
		if operator {
			return in.host.OperatorTokens()
		}
		return in.tenant.Tokens()
	}

	create := c.verb("create NAME", "Make a token and print its secret, which cannot be shown again", func(in *invocation) error {
		if (request.Role != "") == operator {
			return errors.New("give either --role admin, deploy, data or read for a tenant's token, or --operator")
		}
		if request.Name = in.args[0]; operator {
			request.Role = tenants.RoleOperator
		}
		token, err := tokens(in).Create(in.ctx, request)
		if err != nil {
			return err
		}
		if !in.json {
			fmt.Fprintf(os.Stderr, "Made token %s with the role %s%s. Its secret cannot be shown again.\n",
				token.ID, token.Role, either(operator, "", " for tenant "+token.Tenant))
		}
		return in.say(token, "%s", token.Secret)
	})
	create.Flags().StringVar((*string)(&request.Role), "role", "", "admin, deploy, data or read")
	lifetimeFlag(create, &request.TTL, "ttl", "how long it works, such as 720h (default: until it is revoked)")

	all := c.verb("list", "List tokens", func(in *invocation) error {
		return list(in, 0, func(cursor string) ([]tenants.Token, string, error) {
			page, err := tokens(in).List(in.ctx, cursor)
			return page.Tokens, page.Cursor, err
		}, "ID NAME ROLE CREATED BY EXPIRES", func(t tenants.Token) []any { return []any{t.ID, t.Name, t.Role, t.CreatedAt, t.CreatedBy, t.ExpiresAt} })
	})
	revoke := c.verb("revoke ID", "End a token on every host", func(in *invocation) error {
		token, err := tokens(in).Revoke(in.ctx, in.args[0])
		if err != nil {
			return err
		}
		return in.say(token, "Revoked token %s (%s).", token.ID, token.Name)
	})
	for _, cmd := range []*cobra.Command{create, all, revoke} {
		cmd.Flags().BoolVar(&operator, "operator", false, "act on operators' tokens, not the tenant's")
	}

	return noun("token", "Manage tokens for the API", create, all, revoke,
		c.verb("show", "Describe the token that is in use", func(in *invocation) error {
			t, err := in.host.Token(in.ctx)
			if err != nil {
				return err
			}
			return in.describe(t, "id", t.ID, "name", t.Name, "tenant", t.Tenant, "role", t.Role, "created", t.CreatedAt, "expires", t.ExpiresAt)
		}))
}
