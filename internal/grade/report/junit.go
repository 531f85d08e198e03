package report

import (
	"encoding/xml"

	"transcheck/internal/grade"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out"`
}

type junitProblem struct {
	Type    grade.Status `xml:"type,attr"`
	Message string       `xml:"message,attr"`
	Text    string       `xml:",chardata"`
}

// JUnit returns a suite for each student and a case for each task, as Jenkins's junit-10.xsd has them. A task that
// loses points is a failure, and one that is marked for review an error.
func JUnit(g *grade.Grades) []byte {
	all := junitSuites{junitCounts: junitCounts{Name: g.Title}}
	for _, s := range g.Students {
		suite := junitSuite{junitCounts: junitCounts{Name: s.Name, Tests: len(s.Marks)}}
		for _, m := range s.Marks {
			c := junitCase{Name: m.Task, Class: s.Name, Output: outOf(m.Score, m.Points)}
			switch problem := (&junitProblem{m.Status, m.Summary, m.Feedback}); m.Status {
			case grade.Full:
			case grade.Review:
				c.Error = problem
				suite.Errors++
			default:
				c.Failure = problem
				suite.Failures++
			}
			suite.Cases = append(suite.Cases, c)
		}
		all.Tests += suite.Tests
		all.Failures += suite.Failures
		all.Errors += suite.Errors
		all.Suites = append(all.Suites, suite)
	}
	text, _ := xml.MarshalIndent(all, "", "  ") // these types always have an XML form
	return []byte(xml.Header + string(text) + "\n")
}
