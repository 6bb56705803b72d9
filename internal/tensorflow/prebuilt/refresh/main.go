// Command refresh prints data/pypi.tsv from PyPI's index. `make tables` runs it.
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tfwheel/tfwheel/internal/system/host"
	"github.com/tfwheel/tfwheel/internal/text/version"
)

// A wheel below this size only points to another package.
const stubBytes = 100 << 10

var (
	projects  = strings.Fields("tensorflow tensorflow-cpu tensorflow-gpu tensorflow-intel tensorflow-cpu-aws tensorflow-macos tensorflow-metal tensorflow-rocm")
	finalName = regexp.MustCompile(`^\w+-([\d.]+)-(?:\d+-)?cp(\d)(\d+)-\w+-(\w+)[\w.]*\.whl$`)
)

type file struct {
	Filename string
	Size     int
	// Yanked is false, true or the reason.
	Yanked any
}

func main() {
	fmt.Printf("# The final releases' wheels on PyPI, from its simple index on %s. `make tables` writes this file.\n", time.Now().Format(time.DateOnly))
	fmt.Println("# package\tversion\tpythons\tplatforms")
	for _, project := range projects {
		files, err := list(project)
		if err != nil {
			log.Fatalf("%s: %v", project, err)
		}
		printRows(project, files)
	}
}

func list(project string) ([]file, error) {
	request, _ := http.NewRequest(http.MethodGet, "https://pypi.org/simple/"+project+"/", nil)
	request.Header.Set("Accept", "application/vnd.pypi.simple.v1+json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var page struct{ Files []file }
	err = json.NewDecoder(response.Body).Decode(&page)
	return page.Files, err
}

// printRows gives a row to each release's platforms that have the same Pythons.
func printRows(project string, files []file) {
	type pair = [2]string
	pythons, platforms := map[pair][]string{}, map[pair][]string{}
	for _, f := range files {
		if name := finalName.FindStringSubmatch(f.Filename); name != nil && f.Size > stubBytes && f.Yanked == false {
			if _, err := host.Describe(name[4]); err == nil {
				pythons[pair{name[1], name[4]}] = append(pythons[pair{name[1], name[4]}], name[2]+"."+name[3])
			}
		}
	}
	for key, list := range pythons {
		slices.SortFunc(list, version.Compare)
		row := pair{key[0], strings.Join(slices.Compact(list), ",")}
		platforms[row] = append(platforms[row], key[1])
	}
	for _, row := range slices.SortedFunc(maps.Keys(platforms), func(a, b pair) int { return cmp.Or(version.Compare(b[0], a[0]), cmp.Compare(a[1], b[1])) }) {
		fmt.Printf("%s\t%s\t%s\t%s\n", project, row[0], row[1], strings.Join(slices.Sorted(slices.Values(platforms[row])), ","))
	}
}
