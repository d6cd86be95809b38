import NearbyFiles

/// A test for one item of a sequence: a name of a path, or a letter of a device's name.
package protocol ItemPattern: Sendable {
  associatedtype Item
  func matches(_ item: Item) -> Bool
}

/// A pattern of single items and of wildcards that stand for any run of items.
///
/// It serves where `fnmatch` does not: for `**` among the names of a path, and for whole characters.
package struct WildcardSequence<Pattern: ItemPattern>: ItemPattern {
  package enum Step: Sendable {
    case one(Pattern)
    case anyRun
  }

  let steps: [Step]

  package init(steps: [Step]) { self.steps = steps }

  /// Takes at most steps × items tests: after a mismatch only the latest wildcard needs to grow, since it
  /// can absorb whatever an earlier one could.
  package func matches(_ items: ArraySlice<Pattern.Item>) -> Bool {
    var step = 0
    var item = items.startIndex
    var latestRun: (nextStep: Int, end: Int)?
    while item < items.endIndex {
      switch step < steps.count ? steps[step] : nil {
      case .anyRun?:
        step += 1
        latestRun = (step, item)
      case .one(let pattern)? where pattern.matches(items[item]):
        step += 1
        item += 1
      default:
        guard let run = latestRun else { return false }
        (step, item) = (run.nextStep, run.end + 1)
        latestRun = (step, item)
      }
    }
    return steps[step...].allSatisfy { if case .anyRun = $0 { true } else { false } }
  }
}
