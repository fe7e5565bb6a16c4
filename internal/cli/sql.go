package cli

import (
	"bytes"
	"database/sql"
	"encoding/csv"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"github.com/spf13/cobra"

	"skillz/internal/fault"
	"skillz/internal/text"
	indexsync "skillz/sync"
)

func (a *app) sqlCommand() *cobra.Command {
	cmd := takesText(&cobra.Command{
		Use:   "sql QUERY",
		Short: "Sync the index, then run a query that cannot write",
		Long: `Sync the index, then run a query that cannot write.

The tables are files (id, type, slug, path, title, size, mtime, sha256, body) and
files_fts, whose rowid is files.id. A Chinese term is a phrase of its characters.`,
		Example: `  skillz sql "SELECT type, count(*) FROM files GROUP BY type"
  skillz sql --csv "SELECT slug FROM files_fts WHERE files_fts MATCH '\"回 滚\"'"`,
		Args: takes(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
	})
	asJSON, asCSV := jsonFlag(cmd), cmd.Flags().Bool("csv", false, "print CSV, in which no cell is a formula")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	cmd.RunE = a.onStore(func(cmd *cobra.Command, args []string, index *indexsync.Index) error {
		if strings.TrimSpace(args[0]) == "" {
			return fault.Usagef("the query must not be empty")
		}
		write := writeTable
		if *asJSON {
			write = writeObjects
		} else if *asCSV {
			write = writeCSV
		}
		out := a.printer()
		err := index.Query(cmd.Context(), args[0], a.progress(), func(rows *sql.Rows) error {
			columns, err := rows.Columns()
			if err != nil || len(columns) == 0 {
				return err
			}
			return write(out, columns, rows)
		})
		if flushErr := out.Flush(); flushErr != nil {
			return flushErr
		}
		return err
	})
	return cmd
}

// eachRow hands on each row's values: nil, int64, float64, string or []byte.
func eachRow(rows *sql.Rows, width int, use func(values []any) error) error {
	values, targets := make([]any, width), make([]any, width)
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := use(values); err != nil {
			return err
		}
	}
	return nil
}

func cellText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case []byte:
		return hex.EncodeToString(value)
	case float64:
		// Sprint would give a sum or a mean an exponent from a million on.
		if size := math.Abs(value); size >= 1 && size < 1e21 {
			return strconv.FormatFloat(value, 'f', -1, 64)
		}
	}
	return fmt.Sprint(value)
}

// writeObjects writes each row as an object whose fields keep the columns' order.
func writeObjects(out *printer, columns []string, rows *sql.Rows) error {
	columns = distinct(columns)
	var object bytes.Buffer
	encoder := text.NewJSONEncoder(&object)
	return eachRow(rows, len(columns), func(values []any) error {
		object.Reset()
		object.WriteByte('{')
		for i, value := range values {
			if number, ok := value.(float64); ok && math.IsInf(number, 0) {
				value = cellText(value)
			}
			for j, part := range [...]any{columns[i], value} {
				if err := encoder.Encode(part); err != nil {
					return err
				}
				object.Bytes()[object.Len()-1] = ":,"[j] // In place of the encoder's newline.
			}
		}
		object.Truncate(object.Len() - 1)
		object.WriteString("}\n")
		_, err := object.WriteTo(out)
		return err
	})
}

// distinct numbers repeated names as SQLite does in a view, since a parser keeps one field of each name.
func distinct(columns []string) []string {
	names, uses := slices.Clone(columns), map[string]int{}
	for i, name := range columns {
		for uses[names[i]] > 0 {
			names[i] = fmt.Sprint(name, ":", uses[name])
			uses[name]++
		}
		uses[names[i]]++
	}
	return names
}

func writeCSV(out *printer, columns []string, rows *sql.Rows) error {
	writer := csv.NewWriter(out)
	defer writer.Flush()
	record := make([]string, len(columns))
	for i, column := range columns {
		record[i] = inert(column)
	}
	if err := writer.Write(record); err != nil {
		return err
	}
	return eachRow(rows, len(columns), func(values []any) error {
		for i, value := range values {
			record[i] = out.safe(cellText(value))
			if _, isText := value.(string); isText {
				record[i] = inert(record[i])
			}
		}
		return writer.Write(record)
	})
}

// inert puts an apostrophe before text that a spreadsheet would run as a formula.
func inert(text string) string {
	for _, r := range text {
		if strings.ContainsRune("=+-@＝＋－＠\t\r", r) {
			return "'" + text
		}
		if !unicode.IsSpace(r) {
			break
		}
	}
	return text
}

// writeTable aligns columns by their first rows, so that a long result still streams.
func writeTable(out *printer, columns []string, rows *sql.Rows) error {
	const measuredRows, widestColumn = 200, 60
	oneLine := strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`)
	header := make([]string, len(columns))
	for i, column := range columns {
		header[i] = oneLine.Replace(column)
	}
	widths, held := make([]int, len(columns)), [][]string{header}
	flush := func() (err error) {
		for _, row := range held {
			for i, cell := range row {
				widths[i] = max(widths[i], min(uniseg.StringWidth(cell[:min(len(cell), 4*widestColumn)]), widestColumn))
			}
		}
		for _, row := range held {
			line := ""
			for i, cell := range row[:len(row)-1] {
				line += cell + strings.Repeat(" ", 2+max(0, widths[i]-uniseg.StringWidth(cell[:min(len(cell), 4*widestColumn)])))
			}
			_, err = fmt.Fprintln(out, strings.TrimRight(line+row[len(row)-1], " "))
		}
		held = held[:0]
		return err
	}
	err := eachRow(rows, len(columns), func(values []any) error {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = out.safe(oneLine.Replace(cellText(value)))
		}
		if held = append(held, row); len(held) > measuredRows {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}
