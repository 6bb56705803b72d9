package steps

import (
	"net/http"
	"os"

	"github.com/tfwheel/tfwheel/internal/network/relay"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/redact"
)

// openRemotes returns the flags that send Bazel to its remote cache and executor by way of loopback.
// A server that fails costs only time, so closing them turns that into a warning.
func (b *Build) openRemotes() (flags []string, closeAll func(), err error) {
	forwarders := map[string]*relay.Forwarder{}
	closeAll = func() {
		for address, forwarder := range forwarders {
			if failure := forwarder.Close(); failure != nil {
				b.Report.Findings.Add(finding.Warnf(finding.RemoteUnusable, "%s failed, and Bazel did that work here: %v", redact.URL(address), failure).
					WithFix("Check its address and login. If this machine may only read from it, set [bazel] remote_read_only = true."))
			}
		}
	}
	for _, remote := range b.Spec.Bazel.Remotes {
		if forwarders[remote.Address] == nil {
			headers, err := b.remoteHeaders()
			if err != nil {
				return nil, closeAll, err
			}
			forwarder, err := relay.Forward(b.Session.Sources.Fetch, remote.Address, headers)
			if err != nil {
				return nil, closeAll, err
			}
			forwarders[remote.Address] = forwarder
		}
		flags = append(flags, remote.Flag+"="+forwarders[remote.Address].Address)
	}
	return flags, closeAll, nil
}

func (b *Build) remoteHeaders() (headers http.Header, err error) {
	headers = http.Header{}
	for name, value := range b.Spec.Recipe.Bazel.RemoteHeaders {
		headers.Set(name, os.Expand(value, func(variable string) string {
			secret := os.Getenv(variable)
			if secret == "" {
				err = finding.Errorf(finding.RemoteUnusable, "the header %s names a variable that is not set", name).WithFix("Export it, or take the header out of [bazel] remote_headers.")
			}
			return secret
		}))
	}
	return headers, err
}
