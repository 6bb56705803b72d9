package pyenv

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// Distribution is one installed package, as its .dist-info folder tells.
type Distribution struct {
	Name, Version string
	// Installer is "pip", "uv" or "conda".
	Installer string
	dir       string
}

// Installed lists the packages in a site-packages folder.
func Installed(libraries string) (all []Distribution) {
	records, _ := fs.Glob(os.DirFS(libraries), "*-*.dist-info")
	for _, record := range records {
		name, version, _ := strings.Cut(strings.TrimSuffix(record, ".dist-info"), "-")
		installer, _ := os.ReadFile(filepath.Join(libraries, record, "INSTALLER"))
		all = append(all, Distribution{Normalize(name), version, strings.TrimSpace(string(installer)), filepath.Join(libraries, record)})
	}
	return all
}

var tensorflowModule = regexp.MustCompile(`(?m)^tensorflow/__init__\.py,`)

// IsTensorFlow reports whether the package, whatever its name, is what `import tensorflow` finds.
func (d Distribution) IsTensorFlow() bool {
	record, _ := os.ReadFile(filepath.Join(d.dir, "RECORD"))
	return tensorflowModule.Match(record)
}

// CondaVersion returns the version of a package that conda has on record in a prefix, or "".
func CondaVersion(prefix, name string) string {
	records, _ := fs.Glob(os.DirFS(prefix), "conda-meta/"+name+"-[0-9]*.json")
	if len(records) == 0 {
		return ""
	}
	version, _, _ := strings.Cut(strings.TrimPrefix(records[0], "conda-meta/"+name+"-"), "-")
	return version
}

// NumPyTwice returns the finding for a conda environment in which pip has installed NumPy too.
func NumPyTwice(prefix, libraries string) finding.List {
	byConda := CondaVersion(prefix, "numpy")
	for _, d := range Installed(libraries) {
		if byConda != "" && d.Name == "numpy" && (d.Installer == "pip" || d.Installer == "uv") {
			return finding.List{finding.Warnf(finding.NumPyTwice, "in %s, conda owns NumPy %s and %s owns NumPy %s, so conda's next change there mixes the two", prefix, byConda, d.Installer, d.Version).
				WithFix("Leave it to one of them: `conda remove --force numpy`, then `pip install --force-reinstall numpy==%s`.", d.Version)}
		}
	}
	return nil
}
