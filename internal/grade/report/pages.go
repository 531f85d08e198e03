package report

import (
	_ "embed"
	"fmt"
	"html"
	"strings"
	"unicode"

	"transcheck/internal/grade"
)

var (
	//go:embed page/page.html
	pageMarkup string
	//go:embed page/task.html
	taskMarkup string
	//go:embed page/page.css
	pageStyle string
)

// HTML returns a student's marks as a page that needs no other file, and may run no script.
func HTML(g *grade.Grades, s *grade.Student) []byte {
	var tasks strings.Builder
	for _, m := range s.Marks {
		tasks.WriteString(strings.NewReplacer(
			"{{status}}", string(m.Status), "{{title}}", html.EscapeString(m.Title), "{{score}}", outOf(m.Score, m.Points),
			"{{summary}}", html.EscapeString(summary(m)), "{{feedback}}", html.EscapeString(m.Feedback),
		).Replace(taskMarkup))
	}
	return []byte(strings.NewReplacer(
		"{{style}}", pageStyle, "{{name}}", html.EscapeString(s.Name), "{{headline}}", html.EscapeString(headline(g, s)),
		"{{tasks}}", tasks.String(),
	).Replace(pageMarkup))
}

// PageNames returns a file name for each student's page. They are safe on any system, and differ in more than case.
func PageNames(g *grade.Grades) (names []string) {
	const longest = 50 // characters
	taken := map[string]bool{}
	for _, s := range g.Students {
		stem := fmt.Sprintf("%.*s", longest, strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return r
			}
			return '_'
		}, s.Name))
		name := stem + ".html"
		for n := 2; taken[strings.ToLower(name)]; n++ {
			name = fmt.Sprintf("%s-%d.html", stem, n)
		}
		names = append(names, name)
		taken[strings.ToLower(name)] = true
	}
	return names
}

// Markdown returns every student's marks and feedback. What they have written is in code spans and indented code, in
// which CommonMark and GitHub see no markup, link or mention.
func Markdown(g *grade.Grades) []byte {
	b := fmt.Appendf(nil, "# %s\n", codeSpan(g.Title))
	for _, s := range g.Students {
		b = fmt.Appendf(b, "\n## %s: %s\n", codeSpan(s.Name), outOf(s.Score, g.Points))
		for _, m := range s.Marks {
			b = fmt.Appendf(b, "\n### %s: %s\n\n    %s\n", codeSpan(m.Task), outOf(m.Score, m.Points),
				strings.ReplaceAll(explanation(m), "\n", "\n    "))
		}
	}
	return b
}

func codeSpan(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + text + " " + fence
}
