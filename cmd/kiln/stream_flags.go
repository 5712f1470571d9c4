package main

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/kilnhost/kiln/host"
)

// streamFlags adds the flags for Redis and Kafka.
func (o *serveOptions) streamFlags(cmd *cobra.Command) func(*host.Config) error {
	var secure bool
	var authority, certificate, key string
	flags, streams := cmd.Flags(), &o.config.Backend.Streams
	flags.StringVar(&streams.Redis, "redis", "", "a redis:// or rediss:// URL, for new ack-streams")
	flags.StringSliceVar(&streams.Kafka.Brokers, "kafka", nil, "brokers as HOST:PORT, for new commit-streams")
	flags.BoolVar(&secure, "kafka-tls", false, "reach Kafka over TLS")
	flags.StringVar(&authority, "kafka-ca", "", "a PEM file of the authorities to trust for Kafka; implies --kafka-tls")
	flags.StringVar(&certificate, "kafka-cert", "", "a PEM file of this host's certificate for Kafka; implies --kafka-tls")
	flags.StringVar(&key, "kafka-key", "", "a PEM file of that certificate's key")
	flags.StringVar(&streams.Kafka.Mechanism, "kafka-sasl", "", "plain, scram-sha-256 or scram-sha-512")
	flags.StringVar(&streams.Kafka.User, "kafka-user", "", "the SASL user")
	flags.StringVar(&streams.Kafka.Password, "kafka-password", "", "the SASL password; its variable keeps it out of process lists")
	return func(config *host.Config) error {
		kafka := &config.Backend.Streams.Kafka
		if kafka.User != "" && kafka.Mechanism == "" {
			return errors.New("--kafka-user needs --kafka-sasl")
		}
		if secure || authority != "" || certificate != "" {
			kafka.TLS = &tls.Config{}
		}
		if authority != "" {
			pem, err := os.ReadFile(authority)
			if err != nil {
				return fmt.Errorf("--kafka-ca: %w", err)
			}
			if kafka.TLS.RootCAs = x509.NewCertPool(); !kafka.TLS.RootCAs.AppendCertsFromPEM(pem) {
				return fmt.Errorf("--kafka-ca: %s holds no PEM certificate", authority)
			}
		}
		if certificate != "" {
			pair, err := tls.LoadX509KeyPair(certificate, key)
			if err != nil {
				return fmt.Errorf("--kafka-cert and --kafka-key: %w", err)
			}
			kafka.TLS.Certificates = []tls.Certificate{pair}
		}
		return nil
	}
}
