/// Finds a file's runs of data, each once: finding the end of a run or a hole can take as long as it is.
package struct DataRuns {
  private let file: File
  private let size: UInt64
  /// A hole from `start`, then `data`.
  private var known: (start: UInt64, data: Range<UInt64>) = (0, 0..<0)

  package init(of file: File, size: UInt64) {
    self.file = file
    self.size = size
  }

  /// The first data in `range`, which lies within the file; an empty run at its end when there is none.
  package mutating func first(in range: Range<UInt64>) -> Range<UInt64> {
    if !(known.start..<known.data.upperBound).contains(range.lowerBound) {
      known = (range.lowerBound, file.data(from: range.lowerBound, size: size))
    }
    return known.data.clamped(to: range)
  }
}
