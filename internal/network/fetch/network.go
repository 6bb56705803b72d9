package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jdx/go-netrc"
	"golang.org/x/net/http/httpproxy"

	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/redact"
)

// Network is how this site reaches the outside. Empty fields fall back on the usual variables.
type Network struct {
	Proxy, NoProxy string
	// CABundle is a PEM file of authorities to trust besides the system's.
	CABundle string
	Netrc    string
	Mirrors  Mirrors
	// MirrorsOnly keeps to the mirrors for every address that one of them covers.
	MirrorsOnly bool
	// Offline allows only the cache and mirrors that are folders.
	Offline bool
	// Logins are addresses with a user and password, which then serve for their whole host.
	Logins []string
	// Patience is how long a host with an outage is tried again, where no other place has what is needed.
	Patience time.Duration
}

const connectTimeout = 20 * time.Second

// ProxyFor returns the proxy through which an address is reached, or nil.
func (n Network) ProxyFor(address *url.URL) (*url.URL, error) {
	config := httpproxy.FromEnvironment()
	if n.Proxy != "" {
		// httpproxy would go direct, without a word.
		if _, err := url.Parse(n.Proxy); err != nil && strings.Contains(n.Proxy, "://") {
			return nil, fmt.Errorf("the proxy: %w", errMalformed)
		}
		config.HTTPProxy, config.HTTPSProxy = n.Proxy, n.Proxy
	}
	if n.NoProxy != "" {
		config.NoProxy = n.NoProxy
	}
	return config.ProxyFunc()(address)
}

// Login returns the user and password for an address, from the address itself, Logins or netrc.
func (n Network) Login(address *url.URL) *url.Userinfo {
	if address.User != nil {
		return address.User
	}
	for _, login := range n.Logins {
		if known, err := url.Parse(login); err == nil && known.User != nil && known.Scheme == address.Scheme && known.Host == address.Host {
			return known.User
		}
	}
	home, _ := os.UserHomeDir()
	for _, path := range []string{n.Netrc, os.Getenv("NETRC"), filepath.Join(home, ".netrc")} {
		if file, err := netrc.Parse(path); err == nil {
			if machine := file.Machine(address.Hostname()); machine != nil {
				return url.UserPassword(machine.Get("login"), machine.Get("password"))
			}
		}
	}
	return nil
}

// Authorities returns the certificates, in PEM, that the site trusts besides the system's.
func (n Network) Authorities() ([]byte, error) {
	var all []byte
	if n.CABundle != "" {
		pem, err := os.ReadFile(n.CABundle)
		if err != nil || !x509.NewCertPool().AppendCertsFromPEM(pem) {
			return nil, finding.Errorf(finding.TLSUntrusted, "no PEM certificate can be read from %s", n.CABundle).
				WithFix("Point [network] ca_bundle at a PEM file; `openssl x509 -inform der` converts a .cer one.")
		}
		all = pem
	}
	for _, name := range []string{"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT"} {
		if pem, err := os.ReadFile(os.Getenv(name)); err == nil {
			all = append(append(all, '\n'), pem...)
		}
	}
	return all, nil
}

func (n Network) transport() (*http.Transport, error) {
	pem, err := n.Authorities()
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	roots.AppendCertsFromPEM(pem)
	return &http.Transport{
		Proxy: func(r *http.Request) (*url.URL, error) { return n.ProxyFor(r.URL) },
		OnProxyConnectResponse: func(_ context.Context, proxy *url.URL, _ *http.Request, r *http.Response) error {
			if r.StatusCode != http.StatusOK {
				return &statusError{code: r.StatusCode, from: "the proxy " + redact.URL(proxy.String())}
			}
			return nil
		},
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig:     &tls.Config{RootCAs: roots},
		TLSHandshakeTimeout: connectTimeout,
		// Some servers label a .tar.gz as gzip-encoded; undoing that would change its digest.
		DisableCompression:  true,
		MaxIdleConnsPerHost: 8,
		IdleConnTimeout:     30 * time.Second,
	}, nil
}
