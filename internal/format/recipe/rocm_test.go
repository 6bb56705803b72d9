package recipe

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestROCmFromTheFileAndTheFlags(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	for _, c := range []struct {
		file  string
		flags CommandLine
		want  string
	}{
		{"[rocm]\nversion = 3.10\ngfx = [906, 'Radeon VII', 'RX 580']", CommandLine{}, "0.1+rocm310.gfx906.gfx803"},
		{"[cuda]\nversion = '12.4'", CommandLine{ROCm: "6.4.1", GFX: []string{"gfx90a:xnack-,1100"}}, "0.1+rocm64.gfx90a.gfx1100"},
		{"[rocm]", CommandLine{CUDA: "12.4"}, "0.1+cu124"},
		{"[[accelerator]]\n[[accelerator]]\nrocm = { version = '6.4', gfx = 'MI300X' }", CommandLine{}, "0.1+cpu 0.1+rocm64.gfx942"},
		{"", CommandLine{CUDA: "12.4", ROCm: "6.4"}, "both are asked for"},
		{"[rocm]\ngfx = 'sm_89'", CommandLine{}, "neither an AMD GPU target"},
	} {
		path := filepath.Join(t.TempDir(), DefaultName)
		if err := os.WriteFile(path, []byte("wheel.version_suffix = '+{accelerator}'\n"+c.file), 0o644); err != nil {
			t.Fatal(err)
		}
		r, err := Load(path)
		if err == nil {
			err = r.Finish(c.flags)
		}
		got := fmt.Sprint(err)
		if err == nil {
			var versions []string
			for _, variant := range r.Variants() {
				versions = append(versions, variant.Version("0.1", "", ""))
			}
			got = strings.Join(versions, " ")
		}
		if got != c.want && (err == nil || !strings.Contains(got, c.want)) {
			t.Errorf("%q with %+v: got %s, want %s", c.file, c.flags, got, c.want)
		}
	}
}
