package sbom

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/internal/network/source"
)

// librarySchemas serves CycloneDX's own schemas from the copies in its Go module.
type librarySchemas string

func (dir librarySchemas) Load(address string) (any, error) {
	// The module misspells this one's name.
	name := strings.Replace(filepath.Base(address), "jsf-0.82.schema", "jsf-0.82.schemax", 1)
	text, err := os.ReadFile(filepath.Join(string(dir), "schema", name))
	if err != nil {
		return nil, err
	}
	return jsonschema.UnmarshalJSON(bytes.NewReader(text))
}

func TestTheListIsValidAndNamesEachPart(t *testing.T) {
	sum := strings.Repeat("ab", 32)
	var out bytes.Buffer
	err := Wheel{
		Name: "tf_nightly", Version: "2.19.0+cu124", SHA256: sum, TensorFlow: "2.19.0",
		Lock: &lock.Lock{
			Source: lock.Source{
				URL: "https://github.com/tensorflow/tensorflow", Commit: "c0ffee",
				Submodules: []source.Submodule{{Path: "google/protobuf", URL: "https://github.com/google/protobuf.git", Commit: "fb714b3"}},
			},
			Edits: map[string]string{"BUILD": sum}, Overrides: map[string]string{"grpc": "sha256 " + sum}, Toolchains: []lock.Toolchain{{Kind: "gcc", Version: "12.2"}},
		},
		Fetched: lock.Traffic{Downloads: []lock.Download{{Name: "png", URL: "https://github.com/glennrp/libpng/archive/v1.6.43.tar.gz", SHA256: sum}}},
	}.Write(&out)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"pkg:pypi/tf-nightly@2.19.0%2Bcu124", "pkg:github/tensorflow/tensorflow@c0ffee", "pkg:github/google/protobuf@fb714b3", "pkg:github/glennrp/libpng@v1.6.43", `"grpc"`, `"12.2"`} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the list lacks %s", want)
		}
	}
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/CycloneDX/cyclonedx-go").Output()
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(librarySchemas(bytes.TrimSpace(dir)))
	document, _ := jsonschema.UnmarshalJSON(&out)
	if err := compiler.MustCompile("http://cyclonedx.org/schema/bom-1.6.schema.json").Validate(document); err != nil {
		t.Error(err)
	}
}
