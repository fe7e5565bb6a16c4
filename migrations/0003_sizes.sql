-- The size of each file's text, packed by id. See fts/sizes.go.
CREATE TABLE sizes (
  page   INTEGER PRIMARY KEY,
  packed BLOB
);

WITH RECURSIVE slots (slot) AS (SELECT 0 UNION ALL SELECT slot + 1 FROM slots WHERE slot < 999)
INSERT INTO sizes
  SELECT page, unhex(group_concat(printf('%08x', coalesce(octet_length(body), 0)), '' ORDER BY slot))
  FROM (SELECT DISTINCT id / 1000 AS page FROM files) CROSS JOIN slots LEFT JOIN files ON id = page * 1000 + slot
  GROUP BY page;
