package wheel

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const maxRecordProblems = 10

type recordEntry struct{ digest, size string }

// digest is a hash that prints as RECORD spells it.
type digest struct {
	hash.Hash
	algorithm string
}

// newDigest takes the algorithm of a recorded digest, or SHA-256 if that is absent or too weak.
func newDigest(recorded string) digest {
	switch algorithm, _, _ := strings.Cut(recorded, "="); algorithm {
	case "sha384":
		return digest{sha512.New384(), algorithm}
	case "sha512":
		return digest{sha512.New(), algorithm}
	}
	return digest{sha256.New(), "sha256"}
}

func (d digest) String() string {
	return d.algorithm + "=" + base64.RawURLEncoding.EncodeToString(d.Sum(nil))
}

// isRecord reports whether name is RECORD or a signature of it, which RECORD cannot vouch for.
func (a *archive) isRecord(name string) bool {
	suffix, ok := strings.CutPrefix(name, a.distInfo+"/RECORD")
	return ok && (suffix == "" || suffix == ".jws" || suffix == ".p7s")
}

// readRecord returns nil if there is no RECORD. A row that can't be read shows up as an unlisted file.
func (a *archive) readRecord() (map[string]recordEntry, error) {
	name := a.distInfo + "/RECORD"
	if a.byName[name] == nil {
		return nil, nil
	}
	text, err := a.text(name)
	if err != nil {
		return nil, err
	}
	record := map[string]recordEntry{}
	rows := csv.NewReader(strings.NewReader(text))
	rows.FieldsPerRecord, rows.LazyQuotes = -1, true
	for row, err := rows.Read(); err == nil; row, err = rows.Read() {
		if len(row) == 3 {
			// Old releases of wheel wrote backslashes on Windows.
			record[strings.ReplaceAll(row[0], `\`, "/")] = recordEntry{strings.TrimRight(row[1], "="), row[2]}
		}
	}
	return record, nil
}

func (a *archive) checkRecord(record map[string]recordEntry, facts []memberFacts) Record {
	problems := []string{}
	if record == nil {
		return Record{"missing", problems}
	}
	for i, member := range a.members {
		switch entry, listed := record[member.Name]; {
		case a.isRecord(member.Name):
		case !listed:
			problems = append(problems, member.Name+" is not listed")
		case entry.digest != facts[i].digest:
			problems = append(problems, member.Name+" has another digest")
		case entry.size != "" && entry.size != strconv.FormatUint(member.UncompressedSize64, 10):
			problems = append(problems, member.Name+" has another size")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(record)) {
		if a.byName[name] == nil && !a.isRecord(name) && !strings.HasSuffix(name, "/") {
			problems = append(problems, name+" is listed but absent")
		}
	}
	if more := len(problems) - maxRecordProblems; more > 0 {
		problems = append(problems[:maxRecordProblems], fmt.Sprintf("and %d more", more))
	}
	if len(problems) > 0 {
		return Record{"wrong", problems}
	}
	return Record{"ok", problems}
}
