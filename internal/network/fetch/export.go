package fetch

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/tfwheel/tfwheel/internal/system/store"
)

// Export puts the site's proxy and authority into this process's environment, the only place where the
// S3 and GCS libraries take them from. Go reads both once, so it must come before the first connection.
func (c *Client) Export() error {
	var errs []error
	for name, value := range map[string]string{"HTTP_PROXY": c.Proxy, "HTTPS_PROXY": c.Proxy, "NO_PROXY": c.NoProxy} {
		if value != "" {
			errs = append(errs, os.Setenv(name, value))
		}
	}
	if c.CABundle == "" {
		return errors.Join(errs...)
	}
	pem, err := c.Authorities()
	if err != nil {
		return err
	}
	// A folder adds to the system's authorities, where a file would replace them.
	dir := c.store.Path("views", "ca-"+store.Key(pem))
	system := cmp.Or(os.Getenv("SSL_CERT_DIR"), "/etc/ssl/certs:/etc/pki/tls/certs")
	return errors.Join(append(errs, store.WriteFile(filepath.Join(dir, "ca.pem"), pem, 0o644),
		os.Setenv("SSL_CERT_DIR", system+":"+dir), os.Unsetenv("AWS_CA_BUNDLE"))...)
}
