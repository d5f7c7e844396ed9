package otlp

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/config/block"
)

// logRecord is OTLP's LogRecord, in whose JSON a 64-bit number is a string.
type logRecord struct {
	Time           int64       `json:"timeUnixNano,string"`
	Observed       int64       `json:"observedTimeUnixNano,string"`
	SeverityNumber int         `json:"severityNumber"`
	SeverityText   string      `json:"severityText"`
	EventName      string      `json:"eventName"`
	Body           anyValue    `json:"body"`
	Attributes     []attribute `json:"attributes"`
}

type attribute struct {
	Key   string   `json:"key"`
	Value anyValue `json:"value"`
}

type anyValue struct {
	String string `json:"stringValue,omitzero"`
	Bool   *bool  `json:"boolValue,omitzero"`
}

// attributes keeps the last of each key, and leaves out what is empty.
func attributes(pairs []pair) (list []attribute) {
	for i, p := range pairs {
		isReplaced := slices.ContainsFunc(pairs[i+1:], func(later pair) bool { return later.key == p.key })
		if p.value != "" && !isReplaced {
			list = append(list, attribute{Key: p.key, Value: anyValue{String: p.value}})
		}
	}
	return list
}

// newLogRecord has the whole line for a body, and what is worth an index as attributes.
// An earlier release may have logged a secret that this one knows, so the line is masked again.
func newLogRecord(entry *audit.Entry) (logRecord, error) {
	line, err := redact.JSON(entry.Line)
	if err != nil {
		return logRecord{}, err
	}
	record := logRecord{
		Time:       max(0, entry.Time.UnixNano()),
		Observed:   time.Now().UnixNano(),
		EventName:  "guardrail.decision",
		Body:       anyValue{String: string(line)},
		Attributes: entryAttributes(entry),
	}
	record.SeverityNumber, record.SeverityText = severity(entry.Verdict)
	return record, nil
}

// severity returns a level of OpenTelemetry's data model for logs.
func severity(verdict audit.Verdict) (number int, text string) {
	switch {
	case verdict == audit.Error:
		return 17, "ERROR"
	case verdict.Stops():
		return 13, "WARN"
	}
	return 9, "INFO"
}

func entryAttributes(entry *audit.Entry) []attribute {
	var pairs []pair
	add := func(key, value string) { pairs = append(pairs, pair{key: key, value: redact.Text(value)}) }
	add("log.record.uid", entry.End.File+"-"+strconv.FormatInt(entry.End.Offset, 10))
	add("session.id", entry.Session)
	add("guardrail.verdict", string(entry.Verdict))
	add("guardrail.agent", entry.Agent)
	add("guardrail.subagent", entry.Subagent)
	add("guardrail.tool", entry.Tool)
	add("guardrail.folder", entry.Folder)
	add("guardrail.policy", entry.Policy)
	add("guardrail.managed", entry.Managed)
	add("guardrail.version", entry.Release)
	add("user.name", entry.User)
	if entry.Serial != 0 {
		add("guardrail.serial", strconv.Itoa(entry.Serial))
	}
	if len(entry.Reasons) > 0 {
		deciding := &entry.Reasons[0]
		add("guardrail.rule", deciding.Name())
		add("guardrail.rule.scope", string(deciding.Scope))
		add("guardrail.rule.terms", deciding.Terms())
		add("guardrail.rule.reason", deciding.TeamsReason())
		for _, fact := range deciding.Facts() {
			// A key is ours, and a name comes from the file.
			if slices.Contains(block.Facts(), string(fact.Name)) {
				add("guardrail.fact."+string(fact.Name), fact.Value)
			}
		}
	}
	observed := attribute{Key: "guardrail.observed", Value: anyValue{Bool: new(entry.Observed)}}
	return append(attributes(pairs), observed)
}

// encode returns an ExportLogsServiceRequest.
func encode(resource []pair, records []logRecord) ([]byte, error) {
	type object = map[string]any
	return json.Marshal(object{"resourceLogs": []object{{
		"resource":  object{"attributes": attributes(resource)},
		"scopeLogs": []object{{"scope": object{"name": "guardrail"}, "logRecords": records}},
	}}}, jsontext.AllowInvalidUTF8(true))
}

// size is about what a record takes in a request.
func (r *logRecord) size() int {
	const otherFields = 1000
	escapes := strings.Count(r.Body.String, `"`)
	return otherFields + len(r.Body.String) + escapes
}
