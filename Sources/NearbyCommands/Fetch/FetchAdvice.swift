import Nearby
import NearbyService

extension FetchFailure {
  /// The next step, where it is another than for a sender.
  var advice: String? {
    switch cause {
    case .nobodyFound(let wanted, _, let names):
      let guess = Suggestion.closest(to: wanted, among: names).map { "did you mean '\($0)'? Otherwise " }
      return (guess ?? "") + "start 'nearsend --share' there, or give its address: --from ADDRESS[:PORT]"
    case .severalFound(let example?): return "name one by its ID, as in --from \(example.short)"
    case .silentAddress: return "check that 'nearsend --share' runs there, on that port"
    default: return cause.advice
    }
  }
}
