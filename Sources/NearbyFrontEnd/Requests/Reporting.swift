/// How much a run says and records, and in what form.
package struct Reporting: Sendable {
  package enum Detail: Comparable, Sendable { case quiet, normal, verbose }

  package let isJSON: Bool
  package let detail: Detail
  /// Whether standard output carries what is received.
  package let isOutputTaken: Bool
  package let keepsHistory: Bool
  /// Whether differences are what was asked for, and no failure.
  package let isDryRun: Bool

  package init(_ options: OptionValues) {
    (isJSON, isOutputTaken, keepsHistory) = (
      options.has(.json), options.has(.stdout), !options.has(.noHistory)
    )
    isDryRun = options.has(.dryRun)
    detail = options.has(.quiet) ? .quiet : options.has(.verbose) ? .verbose : .normal
  }

  /// Whether even a file with nothing to remark gets a line or an event.
  var namesEveryFile: Bool { isJSON || detail == .verbose }
}
