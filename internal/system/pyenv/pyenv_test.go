package pyenv

import (
	"os"
	"path/filepath"
	"testing"
)

func TestNormalizeFoldsRunsOfSeparators(t *testing.T) {
	if got := Normalize("TF._-Nightly__gpu"); got != "tf-nightly-gpu" {
		t.Errorf("got %s", got)
	}
}

func TestUserIndexIsTheOneThatPipInstallsFrom(t *testing.T) {
	settings := filepath.Join(t.TempDir(), "pip.conf")
	text := "[download]\nindex-url = https://a.invalid\n[global]\nindex-url = https://b.invalid\n[install]\nindex-url = https://c.invalid\n"
	if err := os.WriteFile(settings, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PIP_INDEX_URL", "")
	t.Setenv("PIP_CONFIG_FILE", settings)
	if got := UserIndex(t.Context(), "python3"); got != "https://c.invalid" {
		t.Errorf("got %q", got)
	}
}
