BEGIN
    FOR o IN (
        SELECT '"' || owner || '"."' || object_name || '"' AS full_name
        FROM sys.all_objects
        WHERE owner = {schema} AND object_type IN ('TABLE', 'VIEW') AND generated = 'N' AND secondary = 'N'
    ) LOOP
        BEGIN
            EXECUTE IMMEDIATE 'GRANT READ ON ' || o.full_name || ' TO {login}';
        EXCEPTION
            WHEN OTHERS THEN DBMS_OUTPUT.PUT_LINE('Skipped ' || o.full_name || ': ' || SQLERRM);
        END;
    END LOOP;
END;
/
