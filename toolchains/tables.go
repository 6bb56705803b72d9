package toolchains

import (
	"embed"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfwheel/tfwheel/internal/text/version"
)

//go:embed data/*.tsv
var data embed.FS

// table reads an embedded table on first use. A "-" is an empty cell.
func table[Row any](name string, parse func(cells []string) Row) func() []Row {
	return sync.OnceValue(func() []Row {
		text, _ := data.ReadFile("data/" + name)
		reader := csv.NewReader(strings.NewReader(string(text)))
		reader.Comma, reader.Comment = '\t', '#'
		records, err := reader.ReadAll()
		if err != nil {
			panic(err)
		}
		rows := make([]Row, len(records))
		for i, cells := range records {
			for j := range cells {
				if cells[j] == "-" {
					cells[j] = ""
				}
			}
			rows[i] = parse(cells)
		}
		return rows
	})
}

type cudaRelease struct{ version, newestGCC, newestClang, oldestDriver, oldestCuDNN, newestCuDNN string }

var cudaReleases = table("cuda.tsv", func(c []string) cudaRelease { return cudaRelease{c[0], c[1], c[2], c[3], c[4], c[5]} })

func releaseOf(cuda string) (cudaRelease, bool) {
	i := slices.IndexFunc(cudaReleases(), func(r cudaRelease) bool { return version.In(cuda, r.version) })
	if i < 0 {
		return cudaRelease{}, false
	}
	return cudaReleases()[i], true
}

// CUDAReleases lists the CUDA releases that the tables know, oldest first.
func CUDAReleases() []string {
	var releases []string
	for _, r := range cudaReleases() {
		releases = append(releases, r.version)
	}
	return releases
}

// OldestDriver returns the oldest Linux driver that runs a CUDA release, or "" if that is not known.
func OldestDriver(cuda string) string {
	release, _ := releaseOf(cuda)
	return release.oldestDriver
}

type cudnnLimit struct{ belowCapability, lastCuDNN string }

var cudnnLimits = table("cudnn.tsv", func(c []string) cudnnLimit { return cudnnLimit{c[0], c[1]} })

// NewestCuDNN returns the last cuDNN series that runs on all these cards, or "" if today's does.
func NewestCuDNN(capabilities []Capability) string {
	for _, limit := range cudnnLimits() {
		if slices.ContainsFunc(capabilities, func(c Capability) bool { return !version.AtLeast(c.number(), limit.belowCapability) }) {
			return limit.lastCuDNN
		}
	}
	return ""
}

type architecture struct {
	capability, firstCUDA, lastCUDA, firstLLVM string
	cards                                      *regexp.Regexp
}

var architectures = table("capabilities.tsv", func(c []string) architecture {
	row := architecture{capability: c[0], firstCUDA: c[1], lastCUDA: c[2], firstLLVM: c[3]}
	if c[4] != "" {
		row.cards = regexp.MustCompile(c[4])
	}
	return row
})

func (a architecture) targetedBy(cuda string) bool {
	return version.AtLeast(cuda, a.firstCUDA) && version.AtMost(cuda, a.lastCUDA)
}

// Tested is the configuration with which TensorFlow's makers built and tested a release.
type Tested struct {
	Release string
	// Pythons are spans such as "2.7" and "3.3-3.7".
	Pythons                             []string
	Compiler                            Kind
	CompilerVersion, Bazel, CuDNN, CUDA string
}

var testedRows = table("tested.tsv", func(c []string) Tested {
	return Tested{c[0], strings.Split(c[1], ","), Kind(c[2]), c[3], c[4], c[5], c[6]}
})

// AllTested lists the tested configurations, newest first.
func AllTested() []Tested { return slices.Clone(testedRows()) }

// TestedWith returns the tested configuration of a TensorFlow version's release, if there is one.
func TestedWith(tensorflow string) (Tested, bool) {
	i := slices.IndexFunc(testedRows(), func(t Tested) bool { return version.In(tensorflow, t.Release) })
	if i < 0 {
		return Tested{}, false
	}
	return testedRows()[i], true
}

// HasPython reports whether the release was tested with a Python version.
func (t Tested) HasPython(python string) bool {
	return slices.ContainsFunc(t.Pythons, func(span string) bool {
		oldest, newest, isSpan := strings.Cut(span, "-")
		return version.In(python, oldest) || isSpan && version.AtLeast(python, oldest) && version.AtMost(python, newest)
	})
}
