package main

import (
	"crypto/x509"
	"fmt"
	"net/netip"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/host"
)

// edgeFlags adds the flags for host names, TLS, proxies, outbound HTTP and extensions.
func (o *serveOptions) edgeFlags(cmd *cobra.Command) func(*host.Config) error {
	var certificates, keys, adminCertificates, adminKeys, proxies []string
	var authorities, extensions string
	flags := cmd.Flags()
	flags.StringVar(&o.config.Edge.Domain, "domain", "", "plugins also answer at {plugin}.{tenant}.DOMAIN")
	flags.StringSliceVar(&certificates, "tls-cert", nil, "PEM files of certificate chains, which make --listen speak HTTPS")
	flags.StringSliceVar(&keys, "tls-key", nil, "PEM files of their keys, in the same order")
	flags.StringSliceVar(&adminCertificates, "admin-tls-cert", nil, "the same for --admin")
	flags.StringSliceVar(&adminKeys, "admin-tls-key", nil, "PEM files of their keys, in the same order")
	flags.StringSliceVar(&proxies, "trusted-proxy", nil, "addresses or networks whose word on a client's address and scheme is taken")
	flags.StringVar(&o.config.Edge.ClientAddressHeader, "client-address-header", "", "where those proxies put the address (default X-Forwarded-For)")
	flags.StringVar(&authorities, "outbound-ca", "", "a PEM file of authorities that guests' requests trust, besides the system's")
	flags.StringVar(&extensions, "extensions", "", "a TOML file that lists the native extensions to run")
	return func(config *host.Config) (err error) {
		edge := &config.Edge
		if edge.TLS, err = keyPairs("tls", certificates, keys); err != nil {
			return err
		}
		if edge.AdminTLS, err = keyPairs("admin-tls", adminCertificates, adminKeys); err != nil {
			return err
		}
		if edge.TrustedProxies, err = trustedProxies(proxies); err != nil {
			return err
		}
		if edge.OutboundRoots, err = outboundRoots(authorities); err != nil {
			return fmt.Errorf("--outbound-ca: %w", err)
		}
		if edge.Extensions, err = readExtensions(extensions); err != nil {
			return fmt.Errorf("--extensions: %w", err)
		}
		return nil
	}
}

func keyPairs(flag string, certificates, keys []string) (pairs []host.KeyPair, err error) {
	if len(certificates) != len(keys) {
		return nil, fmt.Errorf("--%s-cert names %d files and --%[1]s-key %[3]d; give each certificate its key", flag, len(certificates), len(keys))
	}
	for i, certificate := range certificates {
		pairs = append(pairs, host.KeyPair{CertFile: certificate, KeyFile: keys[i]})
	}
	return pairs, nil
}

func trustedProxies(listed []string) (networks []netip.Prefix, err error) {
	for _, text := range listed {
		network, err := netip.ParsePrefix(strings.TrimSpace(text))
		if address, notBare := netip.ParseAddr(strings.TrimSpace(text)); notBare == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("--trusted-proxy has %q, which is not an address or a network such as 10.0.0.0/8", text)
		}
		networks = append(networks, network)
	}
	return networks, nil
}

func outboundRoots(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err == nil && !roots.AppendCertsFromPEM(pem) {
		err = fmt.Errorf("%s holds no PEM certificate", file)
	}
	return roots, err
}
