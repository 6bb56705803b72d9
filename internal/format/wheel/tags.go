package wheel

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/version"
)

var (
	wheelFileName = regexp.MustCompile(`^[^-]+-[^-]+(?:-\d[^-]*)?-([a-z]{2}[\w.]+-[\w.]+-[\w.]+)\.whl$`)
	platformTag   = regexp.MustCompile(`^(?:(linux|win)|(manylinux(?:1|2010|2014))|(manylinux|musllinux|macosx)_(\d+)_(\d+))_(\w+)$`)
)

func tagsOfFileName(name string) []string {
	if match := wheelFileName.FindStringSubmatch(name); match != nil {
		return expandTag(match[1])
	}
	return nil
}

// expandTag turns py2.py3-none-any into its two tags.
func expandTag(compressed string) []string {
	parts := strings.Split(compressed, "-")
	if len(parts) != 3 || len(compressed) > 255 {
		return nil
	}
	var tags []string
	for python := range strings.SplitSeq(parts[0], ".") {
		for abi := range strings.SplitSeq(parts[1], ".") {
			for platform := range strings.SplitSeq(parts[2], ".") {
				tags = append(tags, python+"-"+abi+"-"+platform)
			}
		}
	}
	return tags
}

// tagParts returns the distinct Pythons, ABIs and platforms of some tags, each sorted.
func tagParts(tags []string) (parts [3][]string) {
	for _, tag := range tags {
		for i, part := range strings.SplitN(tag, "-", 3) {
			parts[i] = append(parts[i], part)
		}
	}
	for i := range parts {
		slices.Sort(parts[i])
		parts[i] = slices.Compact(parts[i])
	}
	return parts
}

// platform is what a platform tag claims. An empty field claims nothing.
type platform struct {
	os, glibc, macOS string
	archs            []string
}

var (
	legacyManylinux = map[string]string{"manylinux1": "2.5", "manylinux2010": "2.12", "manylinux2014": "2.17"}
	goArchs         = map[string]string{
		"x86_64": "amd64", "i686": "386", "i386": "386", "aarch64": "arm64", "armv7l": "arm", "armv6l": "arm",
		"loongarch64": "loong64", "universal2": "amd64 arm64", "intel": "amd64 386",
	}
	// newestLibstdcxx holds the GLIBCXX that auditwheel's policies allow from each glibc on.
	newestLibstdcxx = [][2]string{
		{"2.5", "3.4.8"}, {"2.12", "3.4.13"}, {"2.17", "3.4.19"}, {"2.24", "3.4.22"}, {"2.27", "3.4.24"},
		{"2.31", "3.4.28"}, {"2.34", "3.4.29"}, {"2.35", "3.4.30"}, {"2.39", "3.4.33"}, {"2.42", ""},
	}
)

func parsePlatform(tag string) platform {
	if tag == "win32" {
		return platform{os: "windows", archs: []string{"386"}}
	}
	match := platformTag.FindStringSubmatch(tag)
	if match == nil {
		return platform{}
	}
	p := platform{os: "linux", glibc: legacyManylinux[match[2]], archs: strings.Fields(cmp.Or(goArchs[match[6]], match[6]))}
	switch match[1] + match[3] {
	case "win":
		p.os = "windows"
	case "macosx":
		p.os, p.macOS = "darwin", match[4]+"."+match[5]
	case "manylinux":
		p.glibc = match[4] + "." + match[5]
	}
	return p
}

// exceeds reports whether need is newer than have, both being known.
func exceeds(need, have string) bool {
	return need != "" && have != "" && version.Compare(need, have) > 0
}

// overclaim says how a platform tag promises more than the binaries keep, or is "".
func (info *Info) overclaim(tag string) string {
	if len(info.Binaries) == 0 {
		return ""
	}
	if tag == "any" {
		return "it holds native code, " + info.Binaries[0].Path
	}
	p := parsePlatform(tag)
	if p.os != "" && !slices.ContainsFunc(info.Binaries, func(b Binary) bool {
		return b.OS() == p.os && slices.ContainsFunc(b.Archs, func(arch string) bool { return slices.Contains(p.archs, arch) })
	}) {
		return fmt.Sprintf("its binaries are for %s/%s", info.os(), info.Binaries[0].Archs[0])
	}
	if exceeds(info.Glibc, p.glibc) {
		return "its binaries need glibc " + info.Glibc
	}
	if exceeds(info.MacOS, p.macOS) {
		return "its binaries need macOS " + info.MacOS
	}
	allowed := ""
	for _, policy := range newestLibstdcxx {
		if p.glibc != "" && !exceeds(policy[0], p.glibc) {
			allowed = policy[1]
		}
	}
	if exceeds(info.Libstdcxx, allowed) {
		return "its binaries need libstdc++'s GLIBCXX_" + info.Libstdcxx
	}
	return ""
}

var linuxProcessors = map[string]string{"amd64": "x86_64", "386": "i686", "arm64": "aarch64", "arm": "armv7l", "loong64": "loongarch64"}

// plainPlatform is the tag that claims no more than the binaries' system and processor.
func (info *Info) plainPlatform() string {
	b := info.Binaries[0]
	arch := b.Archs[0]
	switch b.OS() {
	case "windows":
		if arch == "386" {
			return "win32"
		}
		return "win_" + arch
	case "darwin":
		// From macOS 11 on, pip offers only tags whose minor number is 0.
		major, minor, _ := strings.Cut(cmp.Or(info.MacOS, "11.0"), ".")
		if major != "10" {
			minor = "0"
		}
		if len(b.Archs) > 1 {
			arch = "universal2"
		}
		return fmt.Sprintf("macosx_%s_%s_%s", major, minor, strings.Replace(arch, "amd64", "x86_64", 1))
	}
	return "linux_" + cmp.Or(linuxProcessors[arch], arch)
}
