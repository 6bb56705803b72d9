package recipe

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

func finished(t *testing.T, site, file string, flags CommandLine) *Recipe {
	t.Helper()
	t.Setenv("TFWHEEL_CONFIG", write(t, site))
	r := load(t, file)
	if err := r.Finish(flags); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestFlagsBeatTheFile(t *testing.T) {
	r := finished(t, "", everyKey(t), CommandLine{
		Ref: "v2.19.0", CUDA: "12.4", CuDNN: "9", Python: []string{"3.10,3.11"}, Capabilities: []string{"RTX 4090, 9.0"},
		Allow: []string{"driver-too-old"}, Targets: []string{"@local_xla//xla:kernel"},
	})
	equal(t, r.Source, Source{DefaultSource, "v2.19.0"})
	equal(t, []any{r.Python.Version, r.Python.Path}, []any{Versions{"3.10", "3.11"}, ""})
	equal(t, []any{r.CUDA.Version, r.CUDA.Path, r.CUDA.CuDNN, r.CUDA.CuDNNArchive}, []any{Text("12.4"), "", Text("9"), ""})
	equal(t, r.CUDA.Capabilities, Versions{"RTX 4090", "9.0"})
	equal(t, r.Allow, List{"compiler-unsupported", "driver-too-old"})
	equal(t, r.Targets, []string{"@local_xla//xla:kernel"})

	same := finished(t, "", everyKey(t), CommandLine{CUDA: "7.5", CuDNN: "5"})
	equal(t, []string{filepath.Base(same.CUDA.Path), filepath.Base(same.CUDA.CuDNNArchive)}, []string{"cuda", "cudnn.tgz"})
}

func TestFlagsAloneAreARecipe(t *testing.T) {
	equal(t, finished(t, "", "", CommandLine{}).Source, Source{URL: DefaultSource})
	equal(t, finished(t, "", "", CommandLine{Capabilities: []string{"8.9"}}).CUDA, &CUDA{Capabilities: Versions{"8.9"}})
}

func TestPathsInFlagsStartFromTheCurrentFolder(t *testing.T) {
	archive := write(t, "")
	here := filepath.Dir(archive)
	t.Chdir(here)
	r := finished(t, "", "source.ref = 'v2.19.0'", CommandLine{Source: "tf", CUDA: "./cuda", CuDNN: filepath.Base(archive), Python: []string{"env/bin/python"}})
	equal(t, r.Source, Source{URL: filepath.Join(here, "tf")})
	equal(t, *r.CUDA, CUDA{Path: filepath.Join(here, "cuda"), CuDNNArchive: archive})
	equal(t, r.Python.Path, filepath.Join(here, "env", "bin", "python"))
	for _, address := range []string{"git@example.com:tf/tf.git", "https://example.com/tf"} {
		equal(t, finished(t, "", "source.ref = 'r2.19'", CommandLine{Source: address}).Source, Source{address, "r2.19"})
	}
}

func TestTheFileBeatsTheSite(t *testing.T) {
	site := "[network]\nproxy = 'http://site:1'\nca_bundle = 'ca.pem'\n[bazel]\njobs = 8\nmemory = '8G'\n[[mirror]]\nprefix = 'https://a/'\nurl = 'https://site/'"
	r := finished(t, site, "network.proxy = 'http://own:1'\nbazel.jobs = 2\n[[mirror]]\nprefix = 'https://a/'\nurl = 'https://own/'", CommandLine{})
	equal(t, r.Network, Network{Proxy: "http://own:1", CABundle: filepath.Join(filepath.Dir(os.Getenv("TFWHEEL_CONFIG")), "ca.pem")})
	equal(t, r.Bazel, Bazel{Jobs: 2, Memory: 8192})
	equal(t, r.Site().Mirrors.For("", "https://a/x"), []string{"https://own/x", "https://site/x"})
}

func TestFinishRefuses(t *testing.T) {
	for _, c := range []struct {
		site    string
		flags   CommandLine
		id      finding.ID
		message string
	}{
		{"", CommandLine{CUDA: "twelve"}, finding.Usage, "no version"},
		{"", CommandLine{Capabilities: []string{"8", "9"}}, finding.Usage, "one capability or two"},
		{"", CommandLine{Ref: "--force"}, finding.Usage, "not a ref"},
		{"", CommandLine{Targets: []string{"--jobs=1"}}, finding.Usage, "not a Bazel target"},
		{"", CommandLine{Allow: []string{"all"}}, finding.Usage, "no finding"},
		{"[python]\nversion = 3.11", CommandLine{}, finding.RecipeInvalid, "belong in a recipe"},
		{"[network]\nproxi = 'x'", CommandLine{}, finding.RecipeInvalid, ":2: unknown key"},
	} {
		t.Setenv("TFWHEEL_CONFIG", write(t, c.site))
		if err := new(Recipe).Finish(c.flags); !finding.From(err).Has(c.id) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}
