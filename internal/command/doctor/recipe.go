package doctor

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/tfwheel/tfwheel/internal/tensorflow/prebuilt"
	"github.com/tfwheel/tfwheel/internal/text/version"
	"github.com/tfwheel/tfwheel/toolchains"
)

//go:embed recipe.toml.tmpl
var recipeText string

var recipeTemplate = template.Must(template.New("recipe").Parse(recipeText))

// releases are those that a first recipe may name, the likeliest to build first, each with the CUDAs
// that it takes, newest first. There is no tree to read yet; `tfwheel plan` checks the choice against it.
var releases = []struct {
	version string
	cudas   []string
}{
	{"2.19.0", []string{"12.6", "12.5", "12.4", "12.3", "12.2", "12.1", "11.8"}},
	{"2.20.0", []string{"12.8"}},
	{"2.10.1", []string{"11.2"}},
	{"2.3.4", []string{"10.1"}},
	{"1.15.5", []string{"10.0"}},
	{"1.12.0", []string{"9.0"}},
}

// choice is what the recipe's template is filled with.
type choice struct {
	Release, Python, CPU string
	CUDA, Driver, Cards  string
	Capabilities         []string
	ROCm                 string
	GFX                  []string
	OutputOnNetwork      bool
}

// Recipe returns a commented recipe that fits the machine.
func (r Report) Recipe() string {
	c := choice{Release: releases[0].version, CPU: "native", Driver: r.Machine.Driver}
	if r.Machine.CPULevel > 1 {
		c.CPU = fmt.Sprintf("x86-64-v%d", r.Machine.CPULevel)
	}
	r.chooseCUDA(&c)
	if c.CUDA == "" {
		r.chooseROCm(&c)
	}
	c.Python = r.pythonFor(c.Release)
	c.OutputOnNetwork = len(r.Disks) > 0 && r.Disks[len(r.Disks)-1].Networked()
	var text strings.Builder
	if err := recipeTemplate.Execute(&text, c); err != nil {
		panic(err)
	}
	return text.String()
}

func (r Report) chooseCUDA(c *choice) {
	mix := toolchains.Mix{Driver: r.Machine.Driver}
	var cards []string
	for _, gpu := range r.Machine.GPUs {
		if !slices.Contains(cards, gpu.Name) {
			cards = append(cards, gpu.Name)
		}
		if capability, err := capabilityOf(gpu); err == nil && !slices.Contains(mix.Capabilities, capability) {
			mix.Capabilities, c.Capabilities = append(mix.Capabilities, capability), append(c.Capabilities, capability.String())
		}
	}
	slices.SortFunc(c.Capabilities, version.Compare)
	c.Cards = strings.Join(cards, ", ")
	if len(mix.Capabilities) == 0 {
		return
	}
	for _, release := range releases {
		if r.Machine.OS == "windows" && !version.AtMost(release.version, prebuilt.LastWindowsCUDA) {
			continue
		}
		for _, cuda := range release.cudas {
			mix.TensorFlow, mix.CUDA.Version = release.version, cuda
			if len(mix.Check()) == 0 {
				c.Release, c.CUDA = release.version, cuda
				return
			}
		}
	}
}

// chooseROCm takes the release that AMD pairs with the installed ROCm, from the branch of its fork.
func (r Report) chooseROCm(c *choice) {
	rocm := r.first(toolchains.ROCm).Version
	targets := slices.DeleteFunc(r.Machine.GFX(), func(gfx string) bool {
		first, _ := toolchains.ROCmSpan(gfx)
		return first == ""
	})
	if paired := prebuilt.ReleasesFor(rocm); rocm != "" && len(paired) > 0 && len(targets) > 0 {
		c.Release, c.ROCm, c.GFX = paired[0], version.Cut(rocm, 2), targets
	}
}

// pythonFor returns the first installed Python with which a release was tested, or else the newest of those.
func (r Report) pythonFor(release string) string {
	tested, _ := toolchains.TestedWith(release)
	for _, python := range r.tools(toolchains.Python) {
		if version.In(python.Version, "3") && tested.HasPython(python.Version) {
			return version.Cut(python.Version, 2)
		}
	}
	oldest, newest, _ := strings.Cut(tested.Pythons[len(tested.Pythons)-1], "-")
	return cmp.Or(newest, oldest)
}
