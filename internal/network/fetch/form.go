package fetch

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"regexp"
)

var (
	zipAddress      = regexp.MustCompile(`\.(whl|zip|jar|aar|conda|nupkg)($|[?#])`)
	metadataAddress = regexp.MustCompile(`\.whl\.metadata($|[?#])`)
)

// checkForm tests a file that no digest vouches for, since the first answer for an address is kept for good.
func checkForm(address, path string) error {
	switch {
	case zipAddress.MatchString(address):
		archive, err := zip.OpenReader(path)
		if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
			return errors.New("what came is not a whole zip archive")
		}
		return archive.Close()
	case metadataAddress.MatchString(address):
		if text, _ := os.ReadFile(path); !bytes.Contains(text, []byte("Metadata-Version:")) {
			return errors.New("what came is not a wheel's metadata")
		}
	}
	return nil
}
