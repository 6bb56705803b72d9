package wheel

import (
	"archive/zip"
	"cmp"
	"slices"
	"strings"
)

// entry is one file of the new wheel: a member of the old one, whose headers edit may change.
type entry struct {
	name   string
	member *zip.File
	edit   func(*headers)
}

// layOut names and orders the new wheel's files, all but RECORD. edits are for files in .dist-info.
func (a *archive) layOut(stem string, edits map[string]func(*headers)) ([]entry, error) {
	var entries []entry
	taken := map[string]string{}
	for _, member := range a.members {
		// Old releases of wheel wrote metadata.json, which nothing reads and a new name would belie.
		if a.isRecord(member.Name) || member.Name == a.distInfo+"/metadata.json" {
			continue
		}
		e := entry{name: a.newName(member.Name, stem), member: member}
		if other, clash := taken[e.name]; clash {
			return nil, a.invalid("%q and %q install to the same place", other, member.Name).WithFix("Package only one of them.")
		}
		taken[e.name] = member.Name
		if file, ok := strings.CutPrefix(member.Name, a.distInfo+"/"); ok {
			e.edit = edits[file]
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

func (a *archive) newName(name, stem string) string {
	folder, rest, nested := strings.Cut(name, "/")
	switch {
	case folder == a.distInfo:
		return stem + ".dist-info/" + rest
	case !nested || !strings.EqualFold(folder, strings.TrimSuffix(a.distInfo, ".dist-info")+".data"):
		return name
	}
	// Both go to the root, which is platlib if there is native code and purelib if not.
	if scheme, file, ok := strings.Cut(rest, "/"); ok && (scheme == "purelib" || scheme == "platlib") {
		return file
	}
	return stem + ".data/" + rest
}
