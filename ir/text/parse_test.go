package text_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"transcheck/ir"
	"transcheck/ir/text"
)

func TestGraph(t *testing.T) {
	f := parse(t, `read n; for i := n downto 1 step 2 { if i == 3 { continue }; write i }
while n > 0 {
  if n == 1 { break } else if n == 2 { return } else { goto 9 }
}
9: goto spin
skip
spin: goto 9
end:`).Funcs[0]
	same(t, `entry: entry -> 1
1: read n -> 1.2.init
1.2.init: i := n -> 1.2.test
1.2.test: if i >= 1 -> 1.3 -> 2
1.3: if i == 3 -> 1.2.step -> 1.4
1.4: write i -> 1.2.step
1.2.step: i := i - 2 -> 1.2.test
2: if n > 0 -> 3 -> 7
3: if n == 1 -> 7 -> 3.2
3.2: if n == 2 -> 3.3 -> 7
3.3: return -> exit
6: skip -> 7
7: skip -> 7
exit: exit`, edges(f))
	if f.Label("9").Name() != "7" || f.Label("end") != f.Exit || f.Label("none") != nil {
		t.Errorf("labels %v lead astray", f.Labels())
	}
}

func TestTypes(t *testing.T) {
	for text, want := range map[string]string{
		"read a; b := 1.0; c := a < 1; d := &b; e := new [a]bool": "a int, b float, c bool, d *float, e *bool",
		"x := 1; var x: float":                             "x float",
		"x := y + 1; y := z; z := 0.5":                     "x float, y float, z float",
		"x := y + 1; y := x * 0.5":                         "x float, y float",
		"n := n + 1; m := n":                               "n int, m int",
		"p := nil; q := p; p := &x; x := true":             "p *bool, q *bool, x bool",
		"x := x; x := 2.5":                                 "x float",
		"p := q + k; k := 1; q := new float; x := *p":      "p *float, q *float, k int, x float",
		"k := 1; p := q + k; q := new float":               "k int, p *float, q *float",
		"x := sqrt(2); y := int(x); z := shl(u8(y), 1)":    "x float, y int, z u8",
		"x := pow(2, 3); y := floordiv(7, 2); z := f32(x)": "x float, y int, z f32",
		"größe := 1; exit := größe; min := min(exit, 2)":   "größe int, exit int, min int",
		"a_long_name_1 := 1; a_long_name_2 := 1.0":         "a_long_name_1 int, a_long_name_2 float",
		"func f(a: [n + 1]int, n: int) { x := a[0] }":      "a [n + 1]int, n int, x int",
		"func f() { x := exp(1); y := f32() }\nfunc exp(n: int) -> bool {}\nfunc f32() -> int {}": "x bool, y int",
	} {
		var got []string
		for id, v := range parse(t, text).Funcs[0].Vars {
			if got = append(got, v.Name+" "+v.Type.String()); int(v.ID) != id || v.Ref.Type != v.Type {
				t.Errorf("%s: variable %s is inconsistent", text, v.Name)
			}
		}
		same(t, want, strings.Join(got, ", "))
	}
}

// Each case of testdata/errors.txt is a program, with ⏎ for its line ends, and on the next line its message.
func TestErrors(t *testing.T) {
	data, err := os.ReadFile("testdata/errors.txt")
	if err != nil {
		t.Fatal(err)
	}
	for c := range strings.SplitSeq(strings.TrimSpace(string(data)), "\n\n") {
		text, want, _ := strings.Cut(c, "\n")
		if _, err := load(strings.ReplaceAll(text, "⏎", "\n")); fmt.Sprint(err) != "t.ir:"+want {
			t.Errorf("%s\n got %v\nwant t.ir:%s", text, err, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(tidyProgram)
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{
		utf16, "\uFEFF" + tidyProgram, strings.ReplaceAll(tidyProgram, "\n", " \r\n"),
		strings.ReplaceAll(tidyProgram, "  ", "\t"), strings.TrimSpace(tidyProgram),
	} {
		same(t, tidyProgram, string(text.Format(parse(t, source))))
	}
	for source, want := range map[string]string{
		"# old Mac\rwrite 1\r": "1:10: a carriage return without a line feed",
		utf16[2:]:              "a NUL byte",
		"caf\xe9 := 1":         "1:4: the byte 0xE9 is not UTF-8",
		"x :=\u00a0\u00a71":    "1:6: unexpected character U+00A7",
	} {
		if _, err := load(source); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	nest := func(head, open, middle, shut string) func(int) string {
		return func(n int) string { return head + strings.Repeat(open, n) + middle + strings.Repeat(shut, n) }
	}
	for name, c := range map[string]struct {
		text  func(int) string
		limit int
	}{
		"blocks":      {nest("", "if true {", "", "}"), ir.MaxNesting},
		"loops":       {nest("", "for i := 1 to 2 {", "", "}"), ir.MaxNesting},
		"parentheses": {nest("write ", "(", "1", ")"), ir.MaxNesting},
		"calls":       {nest("write ", "abs(", "1", ")"), ir.MaxNesting},
		"subscripts":  {nest("var a: [1]int; write ", "a[", "0", "]"), ir.MaxNesting},
		"prefixes":    {nest("write ", "!", "true", ""), ir.MaxNesting},
		"pointers":    {nest("var p: ", "*", "int", ""), ir.MaxNesting},
		"dimensions":  {nest("var a: ", "[1]", "int", ""), ir.MaxNesting},
		"operators":   {nest("write 1", " + 1", "", ""), ir.MaxHeight},
	} {
		roundTrip(t, parse(t, c.text(c.limit)))
		if _, err := load(c.text(c.limit + 1)); !strings.Contains(fmt.Sprint(err), fmt.Sprint("limit of ", c.limit)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	chain := "if 1 {\n" + strings.Repeat("} else if 1 {\n", 5*ir.MaxNesting) + "}\n"
	same(t, chain, roundTrip(t, parse(t, chain)))
}

func TestHugeFileIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.ir")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, ir.MaxFileSize+1)); err != nil {
		t.Fatal(err)
	}
	_, err := ir.ReadSource(path)
	same(t, path+":1:1: the file is larger than the limit of 256 MB", fmt.Sprint(err))
}

func TestSuggest(t *testing.T) {
	words := []string{"while", "write", "live", "x", "Total", "dead_code"}
	for word, want := range map[string]string{
		"whlie": "while", "wrte": "write", "liv": "live", "total": "Total", "X": "x", "deadcode": "dead_code",
		"y": "", "live": "", "banana": "",
	} {
		same(t, want, ir.Suggest(word, words))
	}
}
