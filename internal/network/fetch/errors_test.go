package fetch_test

import (
	"errors"
	"testing"

	"github.com/tfwheel/tfwheel/internal/network/fetch"
)

func TestAnErrorQuotesNoWebPage(t *testing.T) {
	err := &fetch.Error{URL: "https://example.com/a", Tries: []error{errors.New("repository not found: <!DOCTYPE HTML>\n<html>\n<h1>404</h1>\n</html>")}}
	if want := "cannot get https://example.com/a\nrepository not found: (a web page)"; err.Error() != want {
		t.Errorf("got %q", err)
	}
}
