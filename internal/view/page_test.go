package view

import (
	"context"
	"flag"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"transcheck/dataflow/analyses"
	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/trans"
)

var screenshots = flag.String("screenshots", "", "save a screenshot of each page in this directory")

// A tab is a page in headless Chromium, as a reader uses it.
type tab struct {
	*testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Tool(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.WindowSize(1400, 1000))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return ctx
}

func open(ctx context.Context, t *testing.T, p *Picture) tab {
	file := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(file, render(t, p, HTML), 0o666); err != nil {
		t.Fatal(err)
	}
	page := tab{t, ctx}
	page.do(chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(file)}).String()))
	return page
}

func (t tab) do(action chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(t.ctx, action); err != nil {
		t.Fatal(err)
	}
}

func (t tab) click(selector string) { t.Helper(); t.do(chromedp.Click(chromedp.CSS(selector))) }
func (t tab) press(keys string)     { t.Helper(); t.do(chromedp.KeyEvent(keys)) }

// texts returns what the visible elements that a selector finds say, joined by " | ". A node says its name.
func (t tab) texts(selector string) string {
	t.Helper()
	texts, err := chromedp.Run(t.ctx, chromedp.Evaluate[[]string](`[...document.querySelectorAll('`+selector+`')]
		.filter((e) => !e.closest("[hidden]")).map((e) => e.ariaLabel ?? e.textContent.replaceAll("\u00a0", " ")).sort()`))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(texts, " | ")
}

func (t tab) want(selector, want string) {
	t.Helper()
	if got := t.texts(selector); got != want {
		t.Errorf("%s shows %q, want %q", selector, got, want)
	}
}

func (t tab) wantPart(selector, part string) {
	t.Helper()
	if got := t.texts(selector); !strings.Contains(got, part) {
		t.Errorf("%s shows %q, without %q", selector, got, part)
	}
}

func (t tab) screenshot() {
	if *screenshots == "" {
		return
	}
	picture, err := chromedp.Run(t.ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, filepath.Base(t.Name())+".png"), picture, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
}

const (
	lit   = `.node[data-mark="yes"]`
	onWay = `.node[data-mark="path"]`
)

const sample = "read a\nb := 2\nc := a + b\nd := c\nwrite c\n"

func TestPages(t *testing.T) {
	t.Parallel()
	browser := startBrowser(t)
	for name, test := range map[string]func(context.Context, *testing.T){
		"mouse": testMouse, "keyboard": testKeyboard, "refusal": testRefusal,
		"visits": testVisits, "strategy": testStrategy, "text": testPageText, "dependences": testDependences,
	} {
		t.Run(name, func(t *testing.T) { test(browser, t) })
	}
}

func checked(t *testing.T, formula, declarations, text string) *Picture {
	t.Helper()
	program := parse(t, "p.ir", text)
	query, err := trans.ParseQuery(formula, declarations, nil)
	if err != nil {
		t.Fatal(err)
	}
	result, err := query.Check(t.Context(), program, trans.Options{})
	if err != nil {
		t.Fatal(err)
	}
	probe := func(m trans.Match) *trans.Probe { return query.Probe(t.Context(), program, m) }
	return Matches(formula, Findings{Program: program, Result: result, Formula: query.Formula, Probe: probe})
}

func testMouse(ctx context.Context, t *testing.T) {
	page := open(ctx, t, checked(t, "def(x) and EX live(x)", "x: var", sample))
	page.want(lit, "1  read a | 2  b := 2 | 3  c := a + b")

	page.click("#scenes button:nth-child(2)")
	page.want("#caption", "with x = a")
	page.want(lit, "1  read a")

	page.click("#parts button:nth-child(4)")
	page.want(`#parts [aria-pressed="true"]`, "live(x)")
	page.want(lit, "2  b := 2 | 3  c := a + b")
	page.want(`.line[data-mark="yes"]`, "b := 2 | c := a + b")

	page.click(`.node[aria-label="2  b := 2"]`)
	page.wantPart("#why", "live(x) holds here.")
	page.want(onWay, "3  c := a + b")
	page.wantPart(`#parts [data-here="fails"]`, "def(x) and EX live(x)")
	page.screenshot()

	page.click(`.line[data-number="4"]`)
	page.want(".node.chosen", "4  d := c")
	page.wantPart("#why", "live(x) fails here.")
}

func testKeyboard(ctx context.Context, t *testing.T) {
	page := open(ctx, t, checked(t, "E[not def(x) U use(x)]", "x: var", sample))
	page.press(kb.ArrowRight)
	page.want(lit, "2  b := 2 | 3  c := a + b")

	for range 10 {
		if page.press(kb.Tab); page.texts("#parts :focus") != "" {
			break
		}
	}
	page.press(kb.Enter)
	page.want("#round-text", "Fixed point, round 2 of 2")
	for range 10 {
		if page.press(kb.Tab); page.texts("#rounds:focus-within span") != "" {
			break
		}
	}
	page.press(kb.ArrowLeft)
	page.want(lit, "3  c := a + b")
	page.screenshot()
	page.press(kb.ArrowLeft)
	page.want(lit, "")

	page.press(kb.Escape + kb.Tab + kb.Enter)
	page.want(".node.chosen", "entry")
	page.press(kb.ArrowDown + kb.ArrowDown + kb.ArrowUp)
	page.want(".node:focus", "1  read a")
	page.wantPart("#why", "fails here")
	page.press(kb.Escape + kb.ArrowLeft)
	page.want(".chosen", "")
	page.want(`#scenes [aria-pressed="true"]`, "everything")
}

func applied(t *testing.T, rule, text string, options trans.Options) *Picture {
	t.Helper()
	program := parse(t, "p.ir", text)
	rules, err := trans.Load(rule)
	if err != nil {
		t.Fatal(err)
	}
	var history History
	options.Explain, options.Step = -1, history.Step
	result, err := rules.Apply(t.Context(), program, options)
	if err != nil {
		t.Fatal(err)
	}
	probe := func(m trans.Match) *trans.Probe { return rules.Probe(t.Context(), program, m) }
	return Rewriting("apply "+rule, Findings{Program: program, Result: result, Probe: probe}, nil, &history)
}

func testRefusal(ctx context.Context, t *testing.T) {
	page := open(ctx, t, applied(t, "dead_code", sample, trans.Options{At: 2}))
	page.want(`.node[data-mark="no"]`, "2  b := 2")
	page.want(onWay, "3  c := a + b")
	page.click(`.node[aria-label="2  b := 2"]`)
	page.wantPart("#why", "cannot apply dead_code to `b := 2`")
}

func testStrategy(ctx context.Context, t *testing.T) {
	page := open(ctx, t, applied(t, "dead_code", "read a\nb := a\nc := b\n", trans.Options{Repeat: true}))
	page.want(lit, "2  b := a | 2  skip | 3  c := b | 3  skip")
	page.click("#next")
	page.want(lit, "3  c := b | 3  skip")
	page.screenshot()
	page.click("#next")
	page.wantPart("#caption", "rewrite 2 of 2, by dead_code: x = b, e = a")
	page.wantPart(lit, "2  b := a")
}

func testVisits(ctx context.Context, t *testing.T) {
	program := parse(t, "p.ir", "a := 1\nwrite a\n")
	report, err := analyses.Run(t.Context(), "live", program.Funcs[0], analyses.Options{Trace: true})
	if err != nil {
		t.Fatal(err)
	}
	page := open(ctx, t, Analysis("live", program.Source, []*analyses.Report{report}, func(*ir.Node) bool { return true }))
	const notesOfAssignment = `.node[aria-label="1  a := 1"] text[font-style]`
	page.want(notesOfAssignment, "in  {} | out {a}")
	page.press(kb.ArrowRight + kb.ArrowRight)
	page.want(lit, "2  write a")
	page.want(notesOfAssignment, " | ")
	page.press(kb.ArrowRight)
	page.want(notesOfAssignment, "in  {} | out {a}")
}

func testDependences(ctx context.Context, t *testing.T) {
	program := parse(t, "p.ir", "var a: [3][3]int\nfor i := 1 to 2 {\n  for j := 1 to 2 { a[i][j] := a[i - 1][j] }\n}")
	page := open(ctx, t, Dependences(t.Context(), program, listed(t, program), ""))
	page.click(`.node[aria-label="i = 2, j = 1"]`)
	page.want("#why", "a[i - 1][j] here follows a[i][j] when i = 1, j = 1: flow")
	page.want(onWay, "i = 1, j = 1")
	page.press(kb.ArrowRight)
	page.wantPart("#caption", "direction (<, =), distance (1, 0)")
	page.screenshot()
}

func testPageText(ctx context.Context, t *testing.T) {
	page := open(ctx, t, awkwardPicture(t))
	page.want("#caption", awkward+"\n")
	page.wantPart("h1", awkward)
	page.wantPart(".line", "# "+awkward)
	page.want("b", "")
}
