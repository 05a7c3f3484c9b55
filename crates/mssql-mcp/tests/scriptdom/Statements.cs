// Reads scripts from standard input, a NUL after each, and prints one line for each: the statements that Microsoft's
// parser finds in it, or its first error.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using Microsoft.SqlServer.TransactSql.ScriptDom;

internal static class Statements
{
    private static void Main()
    {
        string[] scripts = new StreamReader(Console.OpenStandardInput(), Encoding.UTF8).ReadToEnd().Split('\0');
        // The grammar of SQL Server 2016, the oldest that is supported, then the newest that this build has.
        TSqlParser[] parsers = { new TSql130Parser(true), new TSql150Parser(true) };
        foreach (string script in scripts.Take(scripts.Length - 1))
        {
            Console.WriteLine(string.Join("\t", parsers.Select(parser => Describe(parser, script))));
        }
    }

    private static string Describe(TSqlParser parser, string script)
    {
        IList<ParseError> errors;
        TSqlScript parsed = (TSqlScript)parser.Parse(new StringReader(script), out errors);
        if (errors.Count > 0)
        {
            return "error " + errors[0].Number + " in line " + errors[0].Line;
        }
        return string.Join(" ", parsed.Batches.SelectMany(batch => batch.Statements).Select(Name));
    }

    private static string Name(TSqlStatement statement)
    {
        SelectStatement select = statement as SelectStatement;
        return select != null && select.Into != null ? "SelectInto" : statement.GetType().Name;
    }
}
