#include <iostream>
#include <cstdlib>
#include <ctime>
#include <string>
using namespace std;
int main() {
    int bet;
    srand(time(0));
    cout << "Your bet: ";
    cin >> bet;
    string s; for (int i = 0; i < 4; i++) s[i] = 48 + i;
    int first = rand() % 6 + 1, second = rand() % 6 + 1;
    cout << "You rolled " << first << " and " << second << " for a total of " << first + second << endl;
    if (first + second >= 7) cout << "You win " << 2 * bet << endl; else cout << "You lose " << bet << endl;
}
