package db

import (
	"errors"
	"sync"
	"sync/atomic"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// In SQL, FTS5 tells how often a row has a phrase only through bm25, at twenty
// times the cost of passing the row. Its interface for auxiliary functions
// (sqlite.org/fts5.html, section 7) tells it directly. The driver does not wrap
// that, so this file calls its translation of the C, where a pointer is a uintptr.

// Place is where a phrase starts in a row.
type Place struct{ Column, Token int32 }

// Postings visits, in order, each row of an FTS5 table that has a phrase. The places are in order too, and are reused.
func (t *Tx) Postings(table, phrase string, visit func(row int64, places []Place)) error {
	handle := lastVisitor.Add(1)
	visitors.Store(handle, &visitor{visit: visit})
	defer visitors.Delete(handle)
	return t.Exec("SELECT "+visitFunction+"("+table+", ?) FROM "+table+"(?) LIMIT 1", handle, phrase)
}

const visitFunction = "skillz_visit"

// visitors holds those at work by a handle, since SQL can carry no Go value. It also keeps them on the heap, where they do not move.
var (
	visitors    sync.Map
	lastVisitor atomic.Int64
)

type visitor struct {
	visit  func(row int64, places []Place)
	places []Place
}

// walk is a visitor's progress, in C's memory, where FTS5 may write.
type walk struct {
	visitor  uintptr
	iterator sqlite3.TFts5PhraseIter
	at       Place
}

// extendSQLite has each connection from then on learn the function.
var extendSQLite = sync.OnceValue(func() error {
	tls := libc.NewTLS()
	defer tls.Close()
	if sqlite3.Xsqlite3_auto_extension(tls, pointerTo(addVisitFunction)) != sqlite3.SQLITE_OK {
		return errors.New("SQLite takes no extension")
	}
	return nil
})

func addVisitFunction(tls *libc.TLS, connection, _, _ uintptr) int32 {
	type arguments struct {
		statement, api           uintptr
		query, pointerType, name [16]byte
	}
	a, free := allocate[arguments](tls)
	defer free()
	copy(a.query[:], "SELECT fts5(?)")
	copy(a.pointerType[:], "fts5_api_ptr")
	copy(a.name[:], visitFunction)
	// This reads the schema, and so is the first to meet a lock or damage.
	sqlite3.Xsqlite3_busy_timeout(tls, connection, busyWait)
	if code := sqlite3.Xsqlite3_prepare_v2(tls, connection, pointerTo(&a.query), -1, pointerTo(&a.statement), 0); code != sqlite3.SQLITE_OK {
		return code
	}
	sqlite3.Xsqlite3_bind_pointer(tls, a.statement, 1, pointerTo(&a.api), pointerTo(&a.pointerType), 0)
	sqlite3.Xsqlite3_step(tls, a.statement)
	if code := sqlite3.Xsqlite3_finalize(tls, a.statement); code != sqlite3.SQLITE_OK {
		return code
	}
	create := as[func(_ *libc.TLS, api, name, data, function, destroy uintptr) int32](as[*sqlite3.Tfts5_api](a.api).FxCreateFunction)
	return create(tls, a.api, pointerTo(&a.name), 0, pointerTo(visitPhrase), 0)
}

// visitPhrase is the SQL function. Its argument is a visitor's handle.
func visitPhrase(tls *libc.TLS, api, cursor, result uintptr, count int32, arguments uintptr) {
	code := int32(sqlite3.SQLITE_ERROR)
	if count == 1 {
		if v, found := visitors.Load(sqlite3.Xsqlite3_value_int64(tls, *as[*uintptr](arguments))); found {
			query := as[func(_ *libc.TLS, cursor uintptr, phrase int32, data, callback uintptr) int32](as[*sqlite3.TFts5ExtensionApi](api).FxQueryPhrase)
			w, free := allocate[walk](tls)
			defer free()
			w.visitor = pointerTo(v.(*visitor))
			code = query(tls, cursor, 0, pointerTo(w), pointerTo(visitRow))
		}
	}
	if code != sqlite3.SQLITE_OK {
		sqlite3.Xsqlite3_result_error_code(tls, result, code)
	}
}

func visitRow(tls *libc.TLS, api, cursor, data uintptr) int32 {
	fts5, w := as[*sqlite3.TFts5ExtensionApi](api), as[*walk](data)
	v := as[*visitor](w.visitor)
	rowOf := as[func(_ *libc.TLS, cursor uintptr) int64](fts5.FxRowid)
	first := as[func(_ *libc.TLS, cursor uintptr, phrase int32, iterator, column, token uintptr) int32](fts5.FxPhraseFirst)
	next := as[func(_ *libc.TLS, cursor, iterator, column, token uintptr)](fts5.FxPhraseNext)
	iterator, column, token := pointerTo(&w.iterator), pointerTo(&w.at.Column), pointerTo(&w.at.Token)
	code := first(tls, cursor, 0, iterator, column, token)
	for v.places = v.places[:0]; code == sqlite3.SQLITE_OK && w.at.Column >= 0; next(tls, cursor, iterator, column, token) {
		v.places = append(v.places, Place{w.at.Column, w.at.Token})
	}
	v.visit(rowOf(tls, cursor), v.places)
	return code
}

// allocate returns a zero value on the C stack.
func allocate[T any](tls *libc.TLS) (value *T, free func()) {
	var zero T
	size := int(unsafe.Sizeof(zero))
	value = as[*T](tls.Alloc(size))
	*value = zero
	return value, func() { tls.Free(size) }
}

// as gives a C pointer its Go type, that of a pointer or of a function.
func as[T any](pointer uintptr) T { return *(*T)(unsafe.Pointer(&pointer)) }

// pointerTo is the reverse, for a top-level function or for memory that does not move.
func pointerTo[T any](value T) uintptr { return *(*uintptr)(unsafe.Pointer(&value)) }
