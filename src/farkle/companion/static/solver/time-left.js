// Say roughly how long a solve still has to run.

const TELLS_AFTER = { seconds: 2, share: 0.1 }; // before both, the pace says little
const RISES_PAST = 1.5; // the time that is shown goes up only if the forecast is so many times as long

/** Follows the progress of one solve. */
export class TimeLeft {
  /** @type {{seconds: number, share: number}[]} Those since the share was last 0. */
  readings = [];
  /** In seconds. */
  shown = Infinity;

  /**
   * Take a reading, and give a sentence such as "About 20 s left.", or none while it is too early to tell.
   * @param {number} share  that is done, which must be more than at the last reading, or 0
   * @param {number} seconds  on any clock
   */
  after(share, seconds) {
    if (!share) this.readings = [];
    this.readings.push({ seconds, share });
    const taken = seconds - this.readings[0].seconds;
    if (taken < TELLS_AFTER.seconds || share < TELLS_AFTER.share) return "";
    // The pace is that of the later half, since a solve starts slowly.
    const since = this.readings[Math.floor((this.readings.length - 1) / 2)];
    const left = ((1 - share) * (seconds - since.seconds)) / (share - since.share);
    const unit = left > 55 ? 60 : 5;
    if (left < this.shown || left > RISES_PAST * this.shown) this.shown = unit * Math.max(Math.round(left / unit), 1);
    return this.shown < 60 ? `About ${this.shown} s left.` : `About ${this.shown / 60} min left.`;
  }
}
