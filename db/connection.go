package db

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"
	"modernc.org/sqlite"
)

// connection keeps its statements from one transaction to the next, as database/sql's
// own pool cannot without opening a second. Most take longer to parse than to run.
type connection struct {
	*sqlx.Conn
	statements map[string]*sqlx.Stmt
}

func (c *connection) prepare(query string) (*sqlx.Stmt, error) {
	if statement := c.statements[query]; statement != nil {
		return statement, nil
	}
	statement, err := c.PreparexContext(context.Background(), query)
	if err == nil {
		c.statements[query] = statement
	}
	return statement, err
}

func (c *connection) close() {
	for _, statement := range c.statements {
		_ = statement.Close()
	}
	_ = c.Close() // Whatever was committed is in the log.
}

// withConnection lends the connection that was used last, whose cache is warm, or else a new one.
func (d *DB) withConnection(ctx context.Context, patience time.Duration, use func(*connection) error) error {
	select {
	case d.lent <- struct{}{}:
		defer func() { <-d.lent }()
	case <-ctx.Done():
		return ctx.Err()
	}
	conn := d.takeIdle()
	if conn == nil {
		if err := retry(ctx, patience, func() (err error) { conn, err = d.connect(ctx); return err }); err != nil {
			return err
		}
	}
	defer d.giveBack(conn)
	return classify(use(conn))
}

func (d *DB) connect(ctx context.Context) (*connection, error) {
	conn, err := d.pool.Connx(ctx)
	if err != nil {
		return nil, err
	}
	// To make and remove the log's two files took a twentieth of a search. Emptied, they may as well stay.
	_ = conn.Raw(func(driverConn any) error {
		_, err := driverConn.(sqlite.FileControl).FileControlPersistWAL("main", 1)
		return err
	})
	return &connection{conn, map[string]*sqlx.Stmt{}}, nil
}

func (d *DB) takeIdle() *connection {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if len(d.idle) == 0 {
		return nil
	}
	conn := d.idle[len(d.idle)-1]
	d.idle = d.idle[:len(d.idle)-1]
	return conn
}

func (d *DB) giveBack(conn *connection) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.closed {
		conn.close()
	} else {
		d.idle = append(d.idle, conn)
	}
}

// Shrink closes the idle connections, which frees the memory that a large write took.
func (d *DB) Shrink() {
	for conn := d.takeIdle(); conn != nil; conn = d.takeIdle() {
		conn.close()
	}
}

// Close closes each connection once its transaction has ended.
func (d *DB) Close() error {
	d.mutex.Lock()
	d.closed = true
	d.mutex.Unlock()
	d.Shrink()
	return d.pool.Close()
}
