package wheel

import (
	"archive/zip"
	"cmp"
	"slices"
	"strings"
)

// entry is one file of the new wheel: a member of the old one, or text that replaces it.
type entry struct {
	name   string
	member *zip.File
	text   string
}

// layOut names and orders the new wheel's files, all but RECORD. edit may change METADATA and WHEEL.
func (a *archive) layOut(stem string, isNative bool, edit func(file string, h *headers)) ([]entry, error) {
	var entries []entry
	taken := map[string]string{}
	for _, member := range a.members {
		// Old releases of wheel wrote metadata.json, which nothing reads and a new name would belie.
		if a.isRecord(member.Name) || member.Name == a.distInfo+"/metadata.json" {
			continue
		}
		e := entry{name: a.newName(member.Name, stem, isNative), member: member}
		if other, clash := taken[e.name]; clash {
			return nil, a.invalid("%q and %q install to the same place", other, member.Name).WithFix("Package only one of them.")
		}
		taken[e.name] = member.Name
		if file, ok := strings.CutPrefix(member.Name, a.distInfo+"/"); ok && (file == "METADATA" || file == "WHEEL") {
			h, err := a.headers(file)
			if err != nil {
				return nil, err
			}
			edit(file, &h)
			e.text = h.String()
		}
		entries = append(entries, e)
	}
	// .dist-info goes last, where installers that read over HTTP look for it.
	rank := func(e entry) int {
		if strings.HasPrefix(e.name, stem+".dist-info/") {
			return 1
		}
		return 0
	}
	slices.SortFunc(entries, func(x, y entry) int { return cmp.Or(rank(x)-rank(y), strings.Compare(x.name, y.name)) })
	return entries, nil
}

func (a *archive) newName(name, stem string, isNative bool) string {
	folder, rest, nested := strings.Cut(name, "/")
	switch {
	case folder == a.distInfo:
		return stem + ".dist-info/" + rest
	case !nested || !strings.EqualFold(folder, strings.TrimSuffix(a.distInfo, ".dist-info")+".data"):
		return name
	}
	// Native code belongs in platlib, the root of such a wheel, and its Python files beside it.
	if scheme, file, ok := strings.Cut(rest, "/"); ok && isNative && (scheme == "purelib" || scheme == "platlib") {
		return file
	}
	return stem + ".data/" + rest
}
