package main

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kilnhost/kiln/client"
	"github.com/kilnhost/kiln/tenants"
)

const (
	// stateFolder is where a host keeps its files by default, and where clients look for it.
	stateFolder  = ".kiln"
	hostFile     = "host.json"
	tokenFile    = "admin-token"
	defaultAdmin = "127.0.0.1:8081"
)

// announcement is what a running host tells the clients in its folder.
type announcement struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

func (c *cli) tenant(token string) string {
	ofToken, _ := tenants.ParseSecret(token)
	return cmp.Or(c.tenantName, os.Getenv("KILN_TENANT"), ofToken, tenants.Default)
}

// findHost never sends a local host's token to any other address.
func findHost() (client.Config, error) {
	url, token := os.Getenv("KILN_URL"), os.Getenv("KILN_TOKEN")
	local := readAnnouncement()
	url = cmp.Or(strings.TrimSuffix(url, "/"), local.URL, "http://"+defaultAdmin)
	if token == "" && url == local.URL {
		token = local.Token
	}
	if token == "" {
		return client.Config{}, errors.New("no host found: run `kiln serve` in this folder, or set KILN_URL and KILN_TOKEN")
	}
	return client.Config{URL: url, Token: strings.TrimSpace(token)}, nil
}

func readAnnouncement() (found announcement) {
	folder, _ := os.Getwd()
	for {
		if text, err := os.ReadFile(filepath.Join(folder, stateFolder, hostFile)); err == nil && json.Unmarshal(text, &found) == nil {
			return found
		}
		if folder == filepath.Dir(folder) {
			return announcement{}
		}
		folder = filepath.Dir(folder)
	}
}

// announce returns a function that takes the announcement back, unless another host has replaced it.
func announce(folder string, host announcement) (withdraw func(), err error) {
	path := filepath.Join(folder, hostFile)
	text, err := json.Marshal(host)
	if err != nil {
		return nil, err
	}
	return func() {
		if now, _ := os.ReadFile(path); string(now) == string(text) {
			_ = os.Remove(path)
		}
	}, writeWhole(path, text, os.Rename)
}

// operatorToken returns KILN_ADMIN_TOKEN, or the folder's token, which the first start makes.
func operatorToken(folder string) (string, error) {
	if token := strings.TrimSpace(os.Getenv("KILN_ADMIN_TOKEN")); token != "" {
		return token, nil
	}
	path := filepath.Join(folder, tokenFile)
	// A link fails if the file exists, so hosts that start together agree on one token.
	if err := writeWhole(path, []byte("kiln_"+rand.Text()+"\n"), os.Link); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("make the operator's token (or set KILN_ADMIN_TOKEN): %w", err)
	}
	token, err := os.ReadFile(path)
	return strings.TrimSpace(string(token)), err
}

// writeWhole writes a file that only its owner can read, and that no reader sees half written.
func writeWhole(path string, content []byte, place func(from, to string) error) error {
	draft := path + "." + rand.Text()
	defer os.Remove(draft)
	if err := os.WriteFile(draft, content, 0o600); err != nil {
		return err
	}
	return place(draft, path)
}
