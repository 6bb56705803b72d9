package report

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func TestJUnitShowsAFailedDeliveryAndReplacesOnlyItsOwn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "junit.xml")
	undelivered := Report{Steps: []Step{{Name: "verify", Status: Ran}}, Findings: finding.From(syscall.ENOSPC)}
	for _, reports := range [][]Report{nil, {New()}, {undelivered}} {
		if err := WriteJUnit(path, reports); err != nil {
			t.Fatal(err)
		}
	}
	if text, _ := os.ReadFile(path); !strings.Contains(string(text), `failures="1"`) {
		t.Errorf("the file is\n%s", text)
	}
	if err := os.WriteFile(path, []byte(`<?xml version="1.0"?><testsuites><testsuite name="pytest">`), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := WriteJUnit(path, nil); !finding.From(err).Has(finding.FileInTheWay) {
		t.Errorf("another program's results give %v", err)
	}
}
