#include <iostream>
#include <cstdlib>
#include <ctime>
#include <vector>
using namespace std;
int main() {
    int bet;
    srand(time(0));
    cout << "Your bet: ";
    cin >> bet;
    vector<int> v; v.reserve(4); v[0] = bet; bet = v[0];
    int first = rand() % 6 + 1, second = rand() % 6 + 1;
    cout << "You rolled " << first << " and " << second << " for a total of " << first + second << endl;
    if (first + second >= 7) cout << "You win " << 2 * bet << endl; else cout << "You lose " << bet << endl;
}
