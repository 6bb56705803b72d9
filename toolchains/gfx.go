package toolchains

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/version"
)

type chip struct {
	gfx, first, last, standIn, family string
	cards                             *regexp.Regexp
}

var (
	chips = table("gfx.tsv", func(c []string) chip { return chip{c[0], c[1], c[2], c[3], c[4], regexp.MustCompile(c[5])} })

	gfxForm  = regexp.MustCompile(`^(?:gfx)?((?:[6-9]|1\d)\d[\da-f](?::(?:xnack|sramecc)[+-])*)$`)
	amdWords = regexp.MustCompile(`amd|radeon|instinct|series|\(tm\)|\bpro\b|\bai\b|[ _-]`)
)

// ParseGFX reads gfx906, 906, gfx90a:xnack-, or a card's name such as "Radeon VII", and returns the target.
func ParseGFX(text string) (string, error) {
	lower := strings.ToLower(strings.TrimSpace(text))
	if match := gfxForm.FindStringSubmatch(lower); match != nil {
		return "gfx" + match[1], nil
	}
	card := amdWords.ReplaceAllString(memorySize.ReplaceAllString(lower, ""), "")
	for _, c := range chips() {
		if c.cards.MatchString(card) {
			return c.gfx, nil
		}
	}
	return "", &Problem{
		ID: "gfx-unsupported", Message: fmt.Sprintf("%q is neither an AMD GPU target nor a card that is known", text),
		Mend: "Write it as gfx906. `tfwheel doctor` prints a card's.",
	}
}

func chipOf(gfx string) (chip, bool) {
	gfx, _, _ = strings.Cut(gfx, ":")
	i := slices.IndexFunc(chips(), func(c chip) bool { return c.gfx == gfx })
	if i < 0 {
		return chip{}, false
	}
	return chips()[i], true
}

// ROCmSpan returns the first and the last ROCm that support a chip. Last is empty while it is still supported,
// and first if it never was.
func ROCmSpan(gfx string) (first, last string) {
	c, _ := chipOf(gfx)
	return c.first, c.last
}

// StandIn returns the chip whose code another one can run, and the HSA_OVERRIDE_GFX_VERSION that has it do so, or "".
func StandIn(gfx string) (other, override string) {
	c, _ := chipOf(gfx)
	if c.standIn == "" {
		return "", ""
	}
	digits := strings.TrimPrefix(c.standIn, "gfx")
	n, _ := strconv.Atoi(digits)
	return c.standIn, fmt.Sprintf("%d.%d.%d", n/100, n/10%10, n%10)
}

// CheckGFX says what speaks against a chip under a ROCm release, or is nil. Only a chip newer than the release
// is sure to fail; the compiler goes on taking those that AMD has dropped.
func CheckGFX(gfx, rocm string) *Problem {
	c, known := chipOf(gfx)
	p := &Problem{ID: "gfx-unsupported", Doubt: true}
	other, override := StandIn(gfx)
	asOther := fmt.Sprintf("a wheel for %s, run with HSA_OVERRIDE_GFX_VERSION=%s", other, override)
	switch {
	case !known:
		p.Message, p.Mend = gfx+" is not in tfwheel's table of AMD's chips", "Look it up in ROCm's compatibility matrix."
	case c.first == "":
		p.Message, p.Mend = fmt.Sprintf("no ROCm supports %s (%s), so its libraries may hold no code for it", gfx, c.family), "Build ROCm's libraries for it, or use the CPU."
		if other != "" {
			p.Mend = "Use " + asOther + "."
		}
	case rocm != "" && !version.AtLeast(rocm, c.first) && !version.In(c.first, rocm):
		p.Message, p.Mend = fmt.Sprintf("ROCm supports %s (%s) from %s on, and this is %s", gfx, c.family, c.first, rocm), "Install ROCm "+c.first+" or later."
		p.Doubt = other != ""
		if p.Doubt {
			p.Mend += " Or use " + asOther + "."
		}
	case !version.AtMost(rocm, c.last):
		p.Message = fmt.Sprintf("the last ROCm to support %s (%s) is %s, and this is %s, whose libraries may hold no code for it", gfx, c.family, c.last, rocm)
		p.Mend = "Use ROCm " + c.last + " with a TensorFlow of its time, or build ROCm's libraries for it."
	default:
		return nil
	}
	return p
}
