package recipe

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/pelletier/go-toml/v2"
)

// Text is a value kept as it was typed, with or without quotes, so that 3.10 never becomes 3.1.
type Text string

// UnmarshalText takes a string, a number or a boolean.
func (t *Text) UnmarshalText(text []byte) error {
	*t = Text(strings.TrimSpace(string(text)))
	return nil
}

// List is strings, of which a single one needs no brackets.
type List []string

// UnmarshalTOML takes one value or a list.
func (l *List) UnmarshalTOML(raw []byte) (err error) {
	*l, _, err = items(raw)
	return err
}

// Flags are words for a command line. A single string is split as a shell would.
type Flags []string

// UnmarshalTOML takes one string or a list.
func (f *Flags) UnmarshalTOML(raw []byte) error {
	words, isList, err := items(raw)
	if err == nil && !isList {
		words, err = shellquote.Split(words[0])
	}
	*f = words
	return err
}

// Versions are versions or capabilities, as a list or in one string.
type Versions []string

// UnmarshalTOML takes one value or a list.
func (v *Versions) UnmarshalTOML(raw []byte) error {
	typed, _, err := items(raw)
	*v = SplitVersions(typed...)
	return err
}

var numberList = regexp.MustCompile(`(?i)^((sm_?|compute_?)?\d+(\.\d+)*[af]?(\+ptx)?\s*)+$`)

// SplitVersions splits at commas and semicolons, and at spaces between numbers, so a card's name stays whole.
func SplitVersions(typed ...string) Versions {
	var versions Versions
	for part := range strings.FieldsFuncSeq(strings.Join(typed, ","), func(r rune) bool { return r == ',' || r == ';' }) {
		if part = strings.TrimSpace(part); numberList.MatchString(part) {
			versions = append(versions, strings.Fields(part)...)
		} else if part != "" {
			versions = append(versions, part)
		}
	}
	return versions
}

func items(raw []byte) (values []string, isList bool, err error) {
	var document struct{ Value any }
	if err := toml.Unmarshal(append([]byte("value = "), raw...), &document); err != nil {
		return nil, false, &valueError{string(raw), "a value or a list is wanted here, not a table"}
	}
	list, isList := document.Value.([]any)
	if !isList {
		list = []any{document.Value}
	}
	for _, item := range list {
		switch item.(type) {
		case string, int64:
			values = append(values, fmt.Sprint(item))
		default:
			return nil, false, &valueError{string(raw), "only text and numbers can be listed here"}
		}
	}
	return values, isList, nil
}

// valueError is a value that cannot be read. Its text leads to its line.
type valueError struct{ text, problem string }

func (e *valueError) Error() string { return e.problem }

// Megabytes is an amount of memory: a number of megabytes, or a number with a unit.
type Megabytes int

var amountForm = regexp.MustCompile(`(?i)^(\d+(?:\.\d+)?) *(?:([MGT])i?B?)?$`)

// UnmarshalText takes 4096, "4G" or "4 GiB".
func (m *Megabytes) UnmarshalText(text []byte) error {
	match := amountForm.FindStringSubmatch(strings.TrimSpace(string(text)))
	if match == nil {
		return fmt.Errorf(`%q is not an amount of memory such as "16G"`, text)
	}
	amount, _ := strconv.ParseFloat(match[1], 64)
	*m = Megabytes(amount * map[string]float64{"": 1, "M": 1, "G": 1 << 10, "T": 1 << 20}[strings.ToUpper(match[2])])
	if *m < 256 {
		return fmt.Errorf(`%s is less than 256 MB; write gigabytes as "16G"`, text)
	}
	return nil
}

// Fraction is a share of a whole.
type Fraction float64

// UnmarshalText takes a number above 0 and up to 1.
func (f *Fraction) UnmarshalText(text []byte) error {
	share, err := strconv.ParseFloat(string(text), 64)
	if err != nil || !(share > 0 && share <= 1) {
		return fmt.Errorf("%q is not a fraction such as 0.5", text)
	}
	*f = Fraction(share)
	return nil
}

// UnmarshalTOML takes a table, or a string for a command that only has to succeed.
func (c *Command) UnmarshalTOML(raw []byte) error {
	if words, isList, err := items(raw); err == nil && !isList {
		c.Run = words[0]
		return nil
	}
	type table Command
	var document struct{ Value table }
	header := "[value]\n"
	if strings.HasPrefix(string(raw), "{") {
		header = "value = "
	}
	err := toml.NewDecoder(strings.NewReader(header + string(raw))).DisallowUnknownFields().Decode(&document)
	if *c = Command(document.Value); err != nil || c.Run == "" {
		return &valueError{string(raw), `a command is a string, or { run = "…", expect = "…" }`}
	}
	return nil
}
