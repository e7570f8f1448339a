function Account(name) { this.name = name; this.entries = []; }
Account.prototype.post = function (amount, memo) { this.entries.push({amount: amount, memo: memo}); };
Account.prototype.balance = function () {
  return this.entries.reduce(function (sum, entry) { return sum + entry.amount; }, 0);
};
function distance(a, b) {
  var row = [];
  for (var j = 0; j <= b.length; j++) row[j] = j;
  for (var i = 1; i <= a.length; i++) {
    var corner = row[0]++;
    for (j = 1; j <= b.length; j++) {
      var best = Math.min(row[j] + 1, row[j - 1] + 1, corner + (a.charAt(i - 1) === b.charAt(j - 1) ? 0 : 1));
      corner = row[j];
      row[j] = best;
    }
  }
  return row[b.length];
}
(function (text) {
  var words = text.split(' '), accounts = {};
  words.forEach(function (word, i) {
    var account = accounts[word] || (accounts[word] = new Account(word));
    account.post(i % 3 ? i % 97 : -distance(word, words[i >> 1]), word + '#' + i);
  });
  var rows = Object.keys(accounts)
      .map(function (name) { return {name: name, balance: accounts[name].balance()}; })
      .filter(function (row) { return /^[b-p].*[aeo]$/.test(row.name); })
      .sort(function (a, b) { return b.balance - a.balance || (a.name < b.name ? -1 : 1); });
  return JSON.parse(JSON.stringify(rows)).map(function (row) {
    return row.name.replace(/[aeiou]/g, function (v) { return v.toUpperCase(); }) + '=' + row.balance;
  }).join();
})
