-- Everything but tables, as an archive.Object each, in an order in which it can be made.
WITH here AS (SELECT quote_ident(current_schema())::regnamespace AS oid),
relations AS (SELECT c.* FROM pg_class c, here WHERE relnamespace = here.oid AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e'))
SELECT json_build_object('kind', kind, 'name', name, 'table', owner, 'sql', sql, 'columns', columns, 'unique', is_unique) FROM (
    SELECT 0, oid, 'extension', extname, ''::name, format('CREATE EXTENSION %I', extname), NULL::json, false FROM pg_extension WHERE extname <> 'plpgsql'
    UNION ALL
    SELECT 1, y.oid, 'type', typname, '', CASE typtype
        WHEN 'e' THEN format('CREATE TYPE %I AS ENUM (%s)', typname, (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = y.oid))
        WHEN 'd' THEN concat_ws(' ', format('CREATE DOMAIN %I AS %s', typname, format_type(typbasetype, typtypmod)), 'DEFAULT ' || typdefault, CASE WHEN typnotnull THEN 'NOT NULL' END,
            (SELECT string_agg(pg_get_constraintdef(oid), ' ') FROM pg_constraint WHERE contypid = y.oid AND contype = 'c'))
        WHEN 'c' THEN format('CREATE TYPE %I AS (%s)', typname, (
            SELECT string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = typrelid AND NOT attisdropped)) END, NULL, false
    FROM pg_type y, here WHERE typnamespace = here.oid AND (typtype IN ('e', 'd', 'r') OR typrelid IN (SELECT oid FROM relations WHERE relkind = 'c'))
        AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = y.oid AND deptype = 'e')
    UNION ALL
    SELECT 2, c.oid, 'sequence', relname, '', concat(
        format('CREATE SEQUENCE IF NOT EXISTS %I AS %s INCREMENT %s MINVALUE %s MAXVALUE %s START %s %sCYCLE', relname, seqtypid::regtype, seqincrement, seqmin, seqmax, seqstart,
            CASE WHEN NOT seqcycle THEN 'NO ' END),
        '; SELECT setval(' || quote_literal(quote_ident(relname)) || ', ' || pg_sequence_last_value(c.oid) || ')'), NULL, false
    FROM relations c JOIN pg_sequence ON seqrelid = c.oid WHERE NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype IN ('a', 'i'))
    UNION ALL
    SELECT 3, p.oid, 'function', p.oid::regprocedure::text, '', CASE WHEN prokind <> 'a' THEN pg_get_functiondef(p.oid) END, NULL, false
    FROM pg_proc p, here WHERE pronamespace = here.oid AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = p.oid AND deptype IN ('e', 'i'))
    UNION ALL
    SELECT CASE contype WHEN 'f' THEN 6 ELSE 4 END, k.oid, CASE contype WHEN 'f' THEN 'foreign key' ELSE 'constraint' END, conname, relname,
        format('ALTER TABLE %I ADD CONSTRAINT %I %s', relname, conname, pg_get_constraintdef(k.oid)), NULL, false
    FROM pg_constraint k JOIN relations t ON t.oid = conrelid WHERE contype IN ('p', 'u', 'c', 'x', 'f')
    UNION ALL
    SELECT CASE t.relkind WHEN 'm' THEN 8 ELSE 5 END, i.oid, 'index', i.relname, t.relname, pg_get_indexdef(i.oid), (
        SELECT json_agg(attname ORDER BY n) FROM unnest(indkey::smallint[]) WITH ORDINALITY u (number, n) JOIN pg_attribute ON attrelid = t.oid AND attnum = number
        WHERE n <= indnkeyatts AND indexprs IS NULL AND indpred IS NULL), indisunique
    FROM pg_index JOIN relations i ON i.oid = indexrelid JOIN relations t ON t.oid = indrelid
    WHERE NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = i.oid AND contype <> 'f')
    UNION ALL
    SELECT 7, oid, 'view', relname, '', format('CREATE %sVIEW %I AS %s', CASE relkind WHEN 'm' THEN 'MATERIALIZED ' END, relname, pg_get_viewdef(oid)), NULL, false
    FROM relations WHERE relkind IN ('v', 'm')
    UNION ALL
    SELECT 9, g.oid, 'trigger', tgname, relname, pg_get_triggerdef(g.oid), NULL, false FROM pg_trigger g JOIN relations t ON t.oid = tgrelid WHERE NOT tgisinternal
    UNION ALL
    SELECT 10, r.oid, 'rule', rulename, relname, pg_get_ruledef(r.oid), NULL, false FROM pg_rewrite r JOIN relations t ON t.oid = ev_class WHERE rulename <> '_RETURN'
    UNION ALL
    SELECT 11, p.oid, 'policy', polname, relname, NULL, NULL, false FROM pg_policy p JOIN relations t ON t.oid = polrelid
) AS found (stage, number, kind, name, owner, sql, columns, is_unique) ORDER BY stage, number
